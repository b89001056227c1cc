import { realpathSync } from "node:fs";
import manifest from "../../package.json" with { type: "json" };

// Both are filled in by bin/compile, and absent when tests import the source.
declare const RIMZ_BUILT_AT: number | undefined;
declare const RIMZ_PACKAGE: string | undefined;

export interface BuildStamp {
  version: string;
  builtAt: number;
}

export const thisBuild: BuildStamp = {
  version: manifest.version,
  builtAt: typeof RIMZ_BUILT_AT === "number" ? RIMZ_BUILT_AT : 0,
};

export function isNewerBuild(build: BuildStamp, other: BuildStamp): boolean {
  return (Bun.semver.order(build.version, other.version) || build.builtAt - other.builtAt) > 0;
}

/** This very build, which stays as it is when the package is upgraded. */
export function buildExecutable(): string {
  return realpathSync(process.execPath);
}

/** The package's `rimz`, which always runs its newest source. */
export function launcherPath(): string {
  return `${typeof RIMZ_PACKAGE === "string" ? RIMZ_PACKAGE : `${import.meta.dir}/../..`}/bin/rimz`;
}
