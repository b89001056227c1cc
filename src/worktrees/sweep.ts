import { join } from "node:path";
import { listDirectory } from "../os/files.ts";
import { KEEP_MS, readEntry } from "./trash/entry.ts";

/** Holds a directory for each repository, named by its workspace id. */
export function trashRoot(home: string): string {
  return join(home, "trash");
}

/** The directories of a repository's entries that have had their time. One that cannot be read is kept. */
export function expiredEntries(trashDirectory: string): string[] {
  return listDirectory(trashDirectory)
    .map((id) => join(trashDirectory, id))
    .filter((directory) => {
      try {
        return Date.now() - (readEntry(directory)?.removedAt ?? Infinity) > KEEP_MS;
      } catch {
        return false;
      }
    });
}
