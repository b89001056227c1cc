import { existsSync, lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listDirectory } from "../os/files.ts";
import { isWithin } from "../os/paths.ts";
import { gitDirectories } from "./checkout.ts";
import { readExcluded } from "./exclude.ts";
import { CheckoutGit } from "./git.ts";

const OPERATIONS = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer"];

/** Git would enter a submodule with that one's own settings, which can name programs. This compares only its head. */
export const OUTSIDE_SUBMODULES = "--ignore-submodules=dirty";

/** Whether a rebase, a merge, a cherry-pick or a revert is under way, by a checkout's own Git directory. */
export function isMidOperation(directory: string): boolean {
  return OPERATIONS.some((name) => existsSync(join(directory, name)));
}

/** Whether anything outside submodules is staged, changed or untracked, whatever `git status` is told to hide. */
export async function isDirty(git: CheckoutGit): Promise<boolean> {
  const all = ["--untracked-files=normal", OUTSIDE_SUBMODULES];
  // Several checkouts are read at once, so threads within one would only add their own cost.
  const status = await git.text(["-c", "core.preloadIndex=false", "status", "--porcelain", "--no-renames", ...all]);
  return status !== "" || (await hasFilesForLinks(git));
}

/** The line that hides a link of ours is shared by all trees, and hides real files at that path just as well. */
async function hasFilesForLinks(git: CheckoutGit): Promise<boolean> {
  const { own, common } = git.directories;
  const paths = own === common ? [] : (readExcluded(common)?.paths ?? []);
  const real = paths.filter((path) => ifPresent(() => lstatSync(join(git.cwd, path)))?.isSymbolicLink() === false);
  if (real.length === 0) return false;
  const untracked = ["--others", "--directory", "--no-empty-directory", "--exclude-per-directory=.gitignore"];
  return (await git.text(["--literal-pathspecs", "ls-files", ...untracked, "--", ...real])) !== "";
}

/**
 * `isDirty`, and the same of each submodule whose repository is among the checkout's `modules`. Anything else in a
 * submodule's directory is not looked into, and counts as a change.
 */
export async function isDirtyThroughout(git: CheckoutGit): Promise<boolean> {
  if (await isDirty(git)) return true;
  const modules = join(realpathSync(git.directories.own), "modules");
  for (const row of await git.list(["ls-files", "-z", "--stage"])) {
    if (!row.startsWith("160000 ")) continue;
    const root = join(git.cwd, row.slice(row.indexOf("\t") + 1));
    if (listDirectory(root).length === 0) continue;
    const own = ifPresent(() => realpathSync(gitDirectories(root).own));
    if (own === undefined || !isWithin(own, modules)) return true;
    if (await isDirtyThroughout(new CheckoutGit(root, git.env, { own, common: own }))) return true;
  }
  return false;
}
