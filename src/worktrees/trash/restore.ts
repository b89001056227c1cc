import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SLOW } from "../../git/git.ts";
import { Refs } from "../../git/refs.ts";
import { UserError } from "../../os/errors.ts";
import { type Moving, writeJournal } from "../journal.ts";
import { laneOf } from "../name.ts";
import { type Repository, readMark, writeMark } from "../repository.ts";
import { checkoutOf, refuseTaken } from "../taken.ts";
import { deleteEntry, type Entry, entryPaths, trashEntries, unregister } from "./entry.ts";
import { copyDirectoryModes, erase, makeWritable, mirror } from "./files.ts";

/** `branch` is another than the entry's where that one has moved on or is checked out elsewhere. */
export interface Restored {
  entry: Entry;
  branch: string | null;
}

/** Brings back the entry with this id, or the newest of this name, where it was. Call it in turn. */
export async function restoreEntry(repository: Repository, name: string): Promise<Restored> {
  const entry = trashEntries(repository).find(({ id, mark }) => id === name || laneOf(mark.name) === laneOf(name));
  if (!entry)
    throw new UserError("failed", `the trash has no worktree named ${name}`, { fix: "see `rimz worktree restore`" });
  const { id, path, admin, mark } = entry;
  refuseTaken(repository, mark.name, path);
  // Submodules name this directory, so no other will do.
  if (existsSync(admin)) {
    throw new UserError("failed", `Git has another worktree named ${basename(admin)}`, {
      fix: "find it with `git worktree list`, and remove it with `git worktree remove`",
    });
  }
  const directory = join(repository.trashDirectory, id);
  const plan = { step: "restore", path, admin, aside: join(dirname(path), `.${id}`), entry: directory } as const;
  writeJournal(repository, plan);
  try {
    return { entry, branch: await assemble(repository, entry, plan) };
  } finally {
    await settleRestore(repository, plan);
    writeJournal(repository, undefined);
  }
}

async function assemble(repository: Repository, entry: Entry, plan: Moving<"restore">): Promise<string | null> {
  const { git } = repository;
  const { path, admin, aside } = plan;
  const kept = entryPaths(plan.entry);
  const branch = await restoreBranches(repository, entry);
  if (existsSync(kept.staged)) await git.text(["unpack-objects", "-q"], { ...SLOW, inputFile: kept.staged });
  await erase(aside);
  mkdirSync(aside, { recursive: true });
  mirror(kept.admin, admin);
  const inTree = repository.gitIn({ path: aside, admin });
  if (branch !== entry.head.branch) await inTree.text(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  const renamed = branch !== null && branch !== entry.head.branch && { branch, borrowed: false };
  writeMark(admin, { ...entry.mark, ...renamed, restoredAt: Date.now() });

  const checkOut = (...args: string[]) => inTree.text(["checkout-index", ...args], { ...SLOW, ...input });
  const input = existsSync(kept.files) ? { inputFile: kept.unchanged } : {};
  if (existsSync(kept.files)) {
    mirror(kept.files, aside);
    makeWritable(aside);
    if (statSync(kept.unchanged).size > 0) await checkOut("-z", "--stdin");
    copyDirectoryModes(kept.files, aside);
  } else {
    // Its directory was already missing when it was removed.
    await checkOut("--all");
  }
  if (!existsSync(join(aside, ".git"))) writeFileSync(join(aside, ".git"), `gitdir: ${admin}\n`);
  // Until the index knows the new files' times, every status would read them all.
  await inTree.run(["update-index", "-q", "--unmerged", "--refresh"], SLOW);
  renameSync(aside, path);
  return branch;
}

/** Makes the branches that are gone, moves none, and gives the one for the head. */
async function restoreBranches(repository: Repository, { id, mark, head, branchTip, branchSettings }: Entry) {
  const { git } = repository;
  if (branchTip && !(await git.commitOf(`refs/heads/${mark.branch}`))) {
    const made = await git.ask(["branch", "--no-track", "--", mark.branch, branchTip]);
    if (made !== undefined) for (const setting of branchSettings) await git.text(["config", "--", ...setting]);
  }
  if (head.branch === null || head.commit === undefined) return head.branch;
  const refs = await Refs.read(git);
  for (const name of [head.branch, `restored-${id}`]) {
    const there = refs.branch(name)?.commit;
    if (there === head.commit && !(await checkoutOf(repository, refs, name))) return name;
    if (!there && (await git.ask(["branch", "--no-track", "--", name, head.commit])) !== undefined) return name;
  }
  throw new UserError("failed", `the branches ${head.branch} and restored-${id} are both taken`, {
    fix: "rename one of them",
  });
}

/** Empties the entry of a tree that is back, and otherwise takes the half-made tree away. */
export async function settleRestore(repository: Repository, plan: Moving<"restore">) {
  const { path, admin, aside, entry } = plan;
  if (!existsSync(aside) && isRestored(path, admin)) return deleteEntry(repository, entry);
  await unregister(repository, plan);
  await erase(aside);
}

function isRestored(path: string, admin: string): boolean {
  return existsSync(path) && readMark(admin)?.restoredAt !== undefined;
}
