import { isPresent } from "./files.ts";

/** The first of `PATH.bak`, `PATH.bak2` and so on that is not taken, so that no copy buries an earlier one. */
export function freeBackup(path: string, count = 1): string {
  const backup = `${path}.bak${count > 1 ? count : ""}`;
  return isPresent(backup) ? freeBackup(path, count + 1) : backup;
}
