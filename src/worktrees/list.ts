import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { shortName } from "../git/refs.ts";
import { isDirty, isDirtyThroughout } from "../git/status.ts";
import { Landing } from "./landing.ts";
import { type Repository, readJson } from "./repository.ts";
import { settled } from "./turn.ts";

/** The stable form for scripts. Null is for what cannot be told, and for the branch of a detached head. */
export interface ListedTree {
  name: string;
  path: string;
  branch: string | null;
  base_ref: string;
  dirty: boolean | null;
  landed: boolean | null;
  pr: number | null;
  /** Whether its head is still the commit that it was made at. Not part of the JSON. */
  isAtBase: boolean;
}

export async function listTrees(repository: Repository): Promise<ListedTree[]> {
  await settled(repository);
  const trees = repository.trees();
  if (trees.length === 0) return [];
  const file = join(repository.common, "rimz", "proofs.json");
  const known = readJson(file, v.record(v.string(), v.boolean())) ?? {};
  const reading = Landing.read(repository, trees, known);
  const listed = await Promise.all(
    trees.map(async (tree): Promise<ListedTree> => {
      const { path, mark } = tree;
      // The search for submodules reads the index a second time.
      const look = existsSync(join(path, ".gitmodules")) ? isDirtyThroughout : isDirty;
      const dirty = existsSync(join(path, ".git")) ? look(repository.gitIn(tree)).catch(() => null) : null;
      const landing = await reading;
      const { branch, commit } = await landing.headOf(tree);
      const landed = await landing.hasLanded(commit, mark);
      const base_ref = shortName(mark.baseRef ?? mark.baseCommit);
      return {
        name: mark.name,
        path,
        branch,
        base_ref,
        dirty: await dirty,
        landed,
        pr: mark.pr ?? null,
        isAtBase: commit === mark.baseCommit,
      };
    }),
  );
  const { proofs } = await reading;
  try {
    if (!Bun.deepEquals(proofs, known)) writeFileSync(file, JSON.stringify(proofs));
  } catch {
    // A repository that is read-only to this caller can still be listed.
  }
  return listed;
}
