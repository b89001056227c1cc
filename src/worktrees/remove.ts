import { errorMessage, UserError } from "../os/errors.ts";
import { Landing } from "./landing.ts";
import type { Repository, Tree } from "./repository.ts";
import type { RoomLink } from "./room-link.ts";
import { discard } from "./trash/discard.ts";
import { type Entry, emptyExpired } from "./trash/entry.ts";
import { inTurn, settled } from "./turn.ts";
import { type Mode, type Reason, reasonsToKeep, type Usage } from "./verdict.ts";

export interface Removed {
  outcome: "removed";
  tree: Tree;
  usage: Usage;
  /** Undefined in a dry run. */
  entry: Entry | undefined;
  branchDeleted: boolean;
}

export type Judged = Removed | { outcome: "kept"; tree: Tree; usage: Usage; reasons: Reason[] };

/**
 * Judges a tree, by name or path, and unless something keeps it, moves it to the trash. Follow a removal with
 * `room.release`. It reads every file of the tree, so a server leaves it to a command.
 */
export function removeTree(
  repository: Repository,
  name: string,
  { mode, room, dryRun = false }: { mode: Mode; room: RoomLink; dryRun?: boolean },
): Promise<Judged> {
  return inTurn(repository, async () => {
    const tree = repository.find(name);
    if (!tree) {
      throw new UserError("failed", `RimZ has made no worktree named ${name} in ${repository.root}`, {
        fix: "see `rimz worktree list`; one that was made by hand goes with `git worktree remove`",
      });
    }
    const { mark } = tree;
    const [landing, usage] = await Promise.all([Landing.read(repository, [tree]), room.usage(tree.path)]);
    const reasons = await reasonsToKeep(repository, tree, { landing, usage, mode });
    if (reasons.length > 0) return { outcome: "kept", tree, usage, reasons };

    const branch = landing.refs.branch(mark.branch);
    const isOurs = branch !== undefined && !mark.borrowed && branch.name !== landing.refs.trunk()?.name;
    // The head may have left the branch, whose own commits are then another matter.
    const dropsBranch = isOurs && (mode === "forced" || (await landing.hasLanded(branch.commit, mark)) === true);
    if (dryRun) return { outcome: "removed", tree, usage, entry: undefined, branchDeleted: dropsBranch };
    const entry = await discard(repository, tree, { refs: landing.refs, dropsBranch });
    // The tree is gone and its lane must still be closed. A sweep reports what cannot be emptied.
    await emptyExpired(repository).catch(() => {});
    const branchDeleted = (await repository.git.commitOf(`refs/heads/${mark.branch}`)) === undefined;
    return { outcome: "removed", tree, usage, entry, branchDeleted };
  });
}

export interface Swept {
  removed: (Removed & { archiveError: string | null })[];
  kept: Extract<Judged, { outcome: "kept" }>[];
  failed: { path: string; error: string }[];
}

/** Removes every tree that nothing keeps, or just the one at `only`, and goes on past a failure. */
export async function sweepTrees(
  repository: Repository,
  { room, dryRun, only }: { room: RoomLink; dryRun: boolean; only?: string | undefined },
): Promise<Swept> {
  await settled(repository);
  // Where the room cannot say who is in a tree, this throws, and nothing is removed.
  await room.usage(repository.root);
  const swept: Swept = { removed: [], kept: [], failed: [] };
  for (const { path } of repository.trees().filter((tree) => (only ?? tree.path) === tree.path)) {
    try {
      const judged = await removeTree(repository, path, { mode: "automatic", room, dryRun });
      if (judged.outcome === "kept") swept.kept.push(judged);
      else {
        const archiveError = dryRun ? null : await room.release(path, judged.usage).then(() => null, errorMessage);
        swept.removed.push({ ...judged, archiveError });
      }
    } catch (error) {
      // Another command may have removed it meanwhile.
      if (repository.find(path)) swept.failed.push({ path, error: errorMessage(error) });
    }
  }
  if (dryRun || only !== undefined) return swept;
  await inTurn(repository, () => emptyExpired(repository));
  return swept;
}
