import { existsSync, lstatSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Refs } from "../../git/refs.ts";
import { errorMessage, UserError } from "../../os/errors.ts";
import { makeDirectory } from "../../os/files.ts";
import { type Moving, writeJournal } from "../journal.ts";
import type { Repository, Tree } from "../repository.ts";
import { deleteEntry, type Entry, entryPaths, readOwnEntry, unregister, writeEntry } from "./entry.ts";
import { erase, mirror } from "./files.ts";
import { packStaged, pinCommits, type Survey, survey } from "./survey.ts";

/** A file's times can lag behind the clock by this much. */
const CLOCK_SLACK_MS = 20;
const NOTHING_KNOWN: Survey = { unchanged: new Map(), ignoredDirectories: new Set() };

/** Keeps all that Git could not bring back of a tree, and only then deletes it. Call it in turn. */
export async function discard(
  repository: Repository,
  tree: Tree,
  { refs, dropsBranch }: { refs: Refs; dropsBranch: boolean },
): Promise<Entry> {
  const { git } = repository;
  const { path, admin, mark } = tree;
  const id = `${basename(path).replace(/[^\w-]/g, "_")}.${Date.now().toString(36)}`;
  const directory = join(repository.trashDirectory, id);
  const plan = { step: "remove", path, admin, aside: join(dirname(path), `.${id}`), entry: directory } as const;
  writeJournal(repository, plan);
  try {
    makeDirectory(directory);
    const [head, branchTip] = [await refs.head(git, admin), refs.branch(mark.branch)?.commit];
    await pinCommits(git, admin, { head: head.commit, branch: branchTip }, directory);
    await packStaged(git, admin, head, directory);
    const branchSettings = await settingsOf(repository, mark.branch);
    const kept = await keepFiles(repository, plan);
    const entry = {
      id,
      mark,
      path,
      admin,
      head,
      branchTip,
      branchSettings,
      dropsBranch,
      removedAt: Date.now(),
      ...kept,
    };
    writeEntry(directory, entry);
    return entry;
  } catch (cause) {
    throw new UserError("failed", `${mark.name} could not be put in the trash, so it stays: ${errorMessage(cause)}`, {
      fix: `see that its files can be read, and that ${repository.trashDirectory} has room`,
      cause,
    });
  } finally {
    await settleRemoval(repository, plan);
    writeJournal(repository, undefined);
  }
}

async function keepFiles(repository: Repository, { path, admin, aside, entry }: Moving<"remove">) {
  const paths = entryPaths(entry);
  const began = Date.now() - CLOCK_SLACK_MS;
  const { unchanged, ignoredDirectories } = existsSync(join(path, ".git"))
    ? await survey(repository.gitIn({ path, admin }))
    : NOTHING_KNOWN;
  const adminBytes = mirror(admin, paths.admin, (name) => (name.endsWith(".lock") ? "drop" : "keep")).keptBytes;
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return { bytes: 0, keptBytes: adminBytes, leftOut: [] };
  if (!stats.isDirectory()) throw new Error(`${path} is no longer a directory`);

  // Out of the way first, so that nothing can be saved to its paths between the snapshot and the deletion.
  renameSync(path, aside);
  const dropped: string[] = [];
  const umask = process.umask();
  const { bytes, keptBytes } = mirror(aside, paths.files, (name, stats) => {
    if (stats.isDirectory()) return ignoredDirectories.has(name) ? "repositories" : "keep";
    const usualMode = (unchanged.get(name) ? 0o777 : 0o666) & ~umask;
    if (!unchanged.has(name) || stats.ctimeMs >= began || (stats.mode & 0o7777) !== usualMode) return "keep";
    dropped.push(`${name}\0`);
    return "drop";
  });
  writeFileSync(paths.unchanged, dropped.join(""), { encoding: "latin1", flush: true });
  const leftOut = [...ignoredDirectories].map((name) => Buffer.from(name, "latin1").toString());
  return { bytes, keptBytes: keptBytes + adminBytes, leftOut };
}

async function settingsOf({ git }: Repository, branch: string): Promise<[string, string][]> {
  const rows = (await git.list(["config", "-z", "--local", "--list"])).map((row) => /^(.*)\n([\s\S]*)/.exec(row) ?? []);
  return rows.flatMap(([, key, value = ""]) =>
    key?.replace(/\.\w+$/, "") === `branch.${branch}` ? [[key, value]] : [],
  );
}

/** Deletes a tree whose snapshot is whole, and otherwise puts it back. Each step can be done again. */
export async function settleRemoval(repository: Repository, plan: Moving<"remove">): Promise<void> {
  const { path, admin, aside } = plan;
  const entry = readOwnEntry(plan.entry);
  if (!entry) {
    if (existsSync(aside) && existsSync(path)) {
      throw new UserError("failed", `a removal that was cut short left ${path} in ${aside}, and its place is taken`, {
        fix: `move ${path} away, and the worktree is put back`,
      });
    }
    if (existsSync(aside)) renameSync(aside, path);
    // Git prunes the record of a tree that it finds missing.
    if (!existsSync(admin) && existsSync(entryPaths(plan.entry).admin)) mirror(entryPaths(plan.entry).admin, admin);
    return deleteEntry(repository, plan.entry);
  }
  const { git } = repository;
  await unregister(repository, plan);
  const { branch } = entry.mark;
  // Git refuses while another checkout has the branch, which then stays.
  if (entry.dropsBranch && (await git.commitOf(`refs/heads/${branch}`)) === entry.branchTip)
    await git.run(["branch", "-D", "--", branch]);
  await erase(aside).catch((cause) => {
    // Files that are another user's, such as a container's, must not block every later change.
    writeJournal(repository, undefined);
    throw new UserError("failed", `${entry.mark.name} is in the trash, but ${errorMessage(cause)}`, {
      fix: `delete what is left in ${aside}`,
    });
  });
}
