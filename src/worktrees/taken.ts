import { lstatSync } from "node:fs";
import type { Refs } from "../git/refs.ts";
import { UserError } from "../os/errors.ts";
import type { Repository } from "./repository.ts";

export function refuseTaken(repository: Repository, name: string, path: string): void {
  const ours = repository.find(name);
  if (ours) {
    throw new UserError("failed", `the worktree ${ours.mark.name} already exists, at ${ours.path}`, {
      fix: `work in that one, or run \`rimz worktree remove ${ours.mark.name}\` first`,
    });
  }
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new UserError("failed", `${path} already exists`, { fix: "move it away first" });
}

/** The checkout that has this branch, if one has. */
export async function checkoutOf(repository: Repository, refs: Refs, branch: string): Promise<string | undefined> {
  const main = repository.root === repository.common ? [] : [{ path: repository.root, admin: repository.common }];
  for (const { path, admin } of [...main, ...repository.linkedTrees()])
    if ((await refs.head(repository.git, admin)).branch === branch) return path;
  return undefined;
}
