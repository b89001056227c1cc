import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.ts";

const OPERATIONS = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer"];

/** Whether a rebase, a merge, a cherry-pick or a revert is under way, by a checkout's own Git directory. */
export function isMidOperation(directory: string): boolean {
  return OPERATIONS.some((name) => existsSync(join(directory, name)));
}

/** Whether anything is staged, changed or untracked, whatever the user has told `git status` to hide. */
export async function isDirty(git: Git): Promise<boolean> {
  const all = ["--untracked-files=normal", "--ignore-submodules=none"];
  // Several checkouts are read at once, so threads within one would only add their own cost.
  return (await git.text(["-c", "core.preloadIndex=false", "status", "--porcelain", "--no-renames", ...all])) !== "";
}
