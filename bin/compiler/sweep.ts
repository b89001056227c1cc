import { existsSync, readdirSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../src/os/errors.ts";
import { readText, removeFile } from "../../src/os/files.ts";
import { currentBuild, linkPath } from "./layout.ts";

/** Time for a launcher that chose a build just before it was superseded to run it, and for its server to hold it. */
const GRACE_MS = 60_000;
const HELD_RECHECK_MS = 3_600_000;

/** Removes the builds that nothing needs. The caller has the lock, so no build is being written. */
export function sweep(builds: string): void {
  const waits = readdirSync(builds)
    .filter((name) => /^build-\d{13}$/.test(name))
    .flatMap((name) => sweepBuild(builds, join(builds, name)) ?? []);
  const due = join(builds, "sweep-due");
  if (waits.length === 0) {
    removeFile(due);
    return;
  }
  // bin/rimz asks for a sweep when this file is over a minute old.
  const time = new Date(Date.now() + Math.min(...waits) - 60_000);
  writeFileSync(due, "");
  utimesSync(due, time, time);
}

/** Gives the time after which the build is worth another look, if it is old but has to stay for now. */
function sweepBuild(builds: string, build: string): number | undefined {
  // Only a finished build names its source.
  const source = readText(join(build, "source"));
  if (source !== undefined) {
    if (currentBuild(builds, source) === build) {
      if (existsSync(join(source, "bin/rimz"))) return undefined;
      forget(builds, source);
    }
    const retired = join(build, "retired");
    if (!existsSync(retired)) writeFileSync(retired, "");
    if (isHeld(build)) return HELD_RECHECK_MS;
    if (Date.now() - statSync(retired).mtimeMs < GRACE_MS) return GRACE_MS;
  }
  rmSync(build, { recursive: true, force: true });
  return undefined;
}

function forget(builds: string, source: string): void {
  const link = linkPath(builds, source);
  removeFile(link);
  for (let parent = dirname(link); readdirSync(parent).length === 0; parent = dirname(parent)) rmdirSync(parent);
}

function isHeld(build: string): boolean {
  return readdirSync(build).some((name) => {
    const pid = /^held\.([1-9]\d*)$/.exec(name)?.[1];
    try {
      return pid !== undefined && process.kill(Number(pid), 0);
    } catch (error) {
      return errorCode(error) === "EPERM";
    }
  });
}
