import { Database } from "bun:sqlite";
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { writeFileSync } from "atomically";
import { errorCode, UserError } from "../os/errors.ts";
import { ifPresent, makeDirectory } from "../os/files.ts";
import { type Env, rimzHome } from "../os/paths.ts";

const LOCK_WAIT_MS = 10_000;

/** Runs a change to the settings files while no other process makes one. */
export function whileLocked<Result>(env: Env, change: () => Result): Result {
  makeDirectory(rimzHome(env));
  const path = join(rimzHome(env), "config.lock");
  using _lock = lock(path);
  return change();
}

/** SQLite's lock is the kernel's, so a killed process leaves none behind. */
function lock(path: string): Database {
  try {
    const database = new Database(path);
    database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA journal_mode = OFF`);
    database.run("BEGIN EXCLUSIVE");
    return database;
  } catch (cause) {
    const busy = errorCode(cause) === "SQLITE_BUSY";
    throw new UserError("failed", busy ? "another command is changing the settings" : `cannot lock ${path}`, {
      fix: busy ? "let it finish, and try again" : "check that its directory is writable, or remove the file",
      cause,
    });
  }
}

/** Replaces a file in one step. A link stays a link, and the mode and owner stay as they are. */
export function writeSettings(path: string, content: string | Uint8Array, mode?: number): void {
  // A rename would replace a read-only file without complaint.
  ifPresent(() => accessSync(path, constants.W_OK));
  writeFileSync(path, content, { mode });
}
