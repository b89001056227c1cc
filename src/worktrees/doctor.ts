import { existsSync } from "node:fs";
import { type Checked, ok, warning } from "../os/doctor.ts";
import { findProgram } from "../os/run.ts";
import { plural } from "../term/format.ts";
import { journalPath } from "./journal.ts";
import type { Repository } from "./repository.ts";
import { trashEntries } from "./trash/entry.ts";

export function checkWorktrees(repository: Repository): Checked {
  const trees = repository.trees();
  const trashed = trashEntries(repository).length;
  const findings = [ok(`${plural(trees.length, "worktree")} made by RimZ, and ${trashed} in the trash`)];
  if (!findProgram("git", repository.env))
    findings.push(warning("git is not on PATH, and worktrees need it", "install Git"));
  if (existsSync(journalPath(repository)))
    findings.push(warning("a change to a worktree is under way, or was cut short", "`rimz worktree list` settles it"));
  for (const { path, mark } of trees.filter((tree) => !existsSync(tree.path))) {
    const fix = `\`git worktree repair NEW_PATH\` if it has moved, else \`rimz worktree remove ${mark.name}\``;
    findings.push(warning(`the directory of ${mark.name}, ${path}, is missing`, fix));
  }
  return { findings, facts: { count: trees.length, in_trash: trashed } };
}
