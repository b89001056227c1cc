import { lstatSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listDirectory } from "./files.ts";

/** The entries of a directory with such a name that have not changed for this long. A link has its own age. */
export function agedFiles(directory: string, name: RegExp, ms: number): string[] {
  return listDirectory(directory)
    .filter((entry) => name.test(entry))
    .map((entry) => join(directory, entry))
    .filter((path) => isAged(path, ms));
}

export function isAged(path: string, ms: number): boolean {
  return Date.now() - (ifPresent(() => lstatSync(path))?.mtimeMs ?? Infinity) > ms;
}

/** What a write that was cut short left beside its file. */
export function unfinishedWrites(directory: string, ms: number): string[] {
  return agedFiles(directory, /\.tmp-\d{10}[\da-f]{3,6}$/, ms);
}
