import { mkdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ifPresent } from "../../src/os/files.ts";

// A builds directory holds:
//   build-TIME/rimz, stamp, source    one build: the program, what it was made from, and its package's path
//   build-TIME/held.PID               made by a process that needs the build to stay while PID lives
//   build-TIME/retired                made when the build is first seen to be no package's current one
//   by-source/PACKAGE/.current        a link to that package's current build
//   lock, sweep-due

export function linkPath(builds: string, source: string): string {
  return join(builds, "by-source", source, ".current");
}

export function currentBuild(builds: string, source: string): string | undefined {
  return ifPresent(() => join(builds, basename(readlinkSync(linkPath(builds, source)))));
}

export function makeCurrent(builds: string, source: string, build: string): void {
  const link = linkPath(builds, source);
  mkdirSync(dirname(link), { recursive: true });
  rmSync(`${link}.new`, { force: true });
  symlinkSync(relative(dirname(link), build), `${link}.new`);
  renameSync(`${link}.new`, link);
}
