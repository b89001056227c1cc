import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_CONFIG } from "../../config/keys.ts";
import { findCheckout } from "../../git/checkout.ts";
import { excludeFile } from "../../git/exclude.ts";
import { leaveRepository, ourExcludes, unexclude } from "../../git/uninstall.ts";
import { listDirectory } from "../../os/files.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { knownRooms } from "../../room/record.ts";
import { Repository } from "../../worktrees/repository.ts";
import { readEntry } from "../../worktrees/trash/entry.ts";
import { trashRoot } from "../../worktrees/trash/place.ts";
import type { Item, Step } from "./step.ts";

/** What we added to the repositories that we know: those of rooms, of the trash, and of the caller's directory. */
export const repositories: Step = async ({ env, cwd, removal: { home } }) => {
  const trash = trashRoot(home);
  const trashed = listDirectory(trash).flatMap((project) =>
    listDirectory(join(trash, project)).flatMap((id) => readEntry(join(trash, project, id))?.admin ?? []),
  );
  const places = [cwd, ...knownRooms(home).map(({ record }) => record.root), ...trashed];
  const checkouts = new Map(places.flatMap((place) => findCheckout(place) ?? []).map((it) => [it.mainRoot, it.root]));
  const items: Item[] = [];
  for (const root of checkouts.values()) items.push(...(await itemsOf(new Repository(root, env, DEFAULT_CONFIG), env)));
  return items;
};

async function itemsOf(repository: Repository, env: Env): Promise<Item[]> {
  const { root, common } = repository;
  // A bare repository has no files of its own.
  const trees = [...(root === common ? [] : [{ path: root, admin: common }]), ...repository.linkedTrees()];
  const checkouts = trees.map((tree) => repository.gitIn(tree));
  const survey = () => ourExcludes(common, checkouts);
  const { idle, needed } = await survey();
  const file = tilde(excludeFile(common), env);
  const items: Item[] = [];
  if (idle.length > 0) {
    items.push({
      remove: `the lines ${idle.join(", ")} in ${file}`,
      run: async () => unexclude(common, (await survey()).idle),
    });
  }
  if (needed.length > 0) {
    items.push({ keep: `the lines ${needed.join(", ")} in ${file}, which still hide files` });
  } else if (existsSync(join(common, "rimz"))) {
    items.push({ remove: tilde(join(common, "rimz"), env), run: () => leaveRepository(common) });
  }
  return [
    ...items,
    ...repository.trees().map(({ path, mark }) => ({ keep: `the worktree ${tilde(path, env)}, on ${mark.branch}` })),
  ];
}
