import { Database } from "bun:sqlite";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { errorCode, errorMessage, UserError } from "../../src/os/errors.ts";
import { compile } from "./build.ts";
import { currentBuild, makeCurrent } from "./layout.ts";
import { renewStamp } from "./stamp.ts";
import { sweep } from "./sweep.ts";

const LOCK_WAIT_MS = 120_000;

/** SQLite's lock is the kernel's, so it ends with its holder however that dies. macOS has no flock(1). */
function lock(builds: string): Database {
  const database = new Database(join(builds, "lock"));
  database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; BEGIN IMMEDIATE`);
  return database;
}

async function update(builds: string, source: string): Promise<void> {
  mkdirSync(builds, { recursive: true });
  using _lock = lock(builds);
  try {
    const current = currentBuild(builds, source);
    if (current && existsSync(join(current, "rimz")) && renewStamp(current, source)) return;
    makeCurrent(builds, source, await compile(builds, source));
  } finally {
    // Also after a failure, which may have been a full disk.
    sweep(builds);
  }
}

function explain(error: unknown, builds: string): [message: string, fix: string] {
  if (error instanceof UserError) return [error.message, error.fix];
  if (errorCode(error) === "SQLITE_BUSY") {
    return ["another rimz has been compiling for two minutes", "resume or end it: it may have been stopped by Ctrl-Z"];
  }
  return [
    `cannot compile RimZ into ${builds}: ${errorMessage(error)}`,
    "check that directory's permissions and free space, or set RIMZ_BUILDS to another",
  ];
}

const builds = resolve(process.argv[2] ?? "");
await update(builds, resolve(import.meta.dir, "../..")).catch((error: unknown) => {
  const [message, fix] = explain(error, builds);
  process.stderr.write(`error: ${message}\n  ${fix}\n`);
  process.exitCode = 1;
});
