import { existsSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { excludePaths } from "../git/exclude.ts";
import { SLOW } from "../git/git.ts";
import { isWithin } from "../os/paths.ts";
import { type Creating, writeJournal } from "./journal.ts";
import { type Repository, type Tree, writeMark } from "./repository.ts";
import { type Seeded, seed } from "./seed.ts";

/** A tree that Git registered later than this after our note was made by somebody else. */
const REGISTRATION_MS = 60_000;

/** Checks a tree out, marks it and seeds it. Call it in turn. With `start`, the branch is made or moved there. */
export async function addTree(repository: Repository, plan: Creating, start: string | undefined) {
  const { path, mark } = plan;
  writeJournal(repository, plan);
  const where = start === undefined ? [path, mark.branch] : ["--no-track", "-B", mark.branch, path, start];
  try {
    await repository.git.text(["worktree", "add", "--quiet", ...where], SLOW);
    const made = await settleCreation(repository, plan);
    if (!made) throw new Error(`Git did not register ${path}`);
    return made;
  } finally {
    writeJournal(repository, undefined);
  }
}

/** All that follows Git's part. Each step can be done again. */
export async function settleCreation(
  repository: Repository,
  { path, mark, settings }: Creating,
): Promise<{ tree: Tree; seeded: Seeded } | undefined> {
  const admin = repository.linkedTrees().find((tree) => tree.path === path)?.admin;
  if (!admin || statSync(join(admin, "gitdir")).mtimeMs > mark.createdAt + REGISTRATION_MS) return undefined;
  // Git outlives a caller that was killed, and keeps the tree locked until it is checked out.
  while (existsSync(join(admin, "locked")) && Date.now() < mark.createdAt + SLOW.timeoutMs) await Bun.sleep(50);
  if (!existsSync(admin)) return undefined;
  writeMark(admin, mark);
  for (const setting of settings) await repository.git.text(["config", "--", ...setting]);
  const { root, common } = repository;
  if (isWithin(path, root)) excludePaths(common, [relative(root, dirname(path)) || relative(root, path)]);
  return { tree: { path, admin, mark }, seeded: await seed(repository, path) };
}
