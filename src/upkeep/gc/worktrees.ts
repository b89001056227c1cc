import { basename, dirname, join } from "node:path";
import { findCheckout } from "../../git/checkout.ts";
import { errorMessage } from "../../os/errors.ts";
import { ifPresent, listDirectory } from "../../os/files.ts";
import { workspaceId } from "../../room/workspace.ts";
import { type Swept, sweepTrees } from "../../worktrees/remove.ts";
import { Repository } from "../../worktrees/repository.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { deleteEntry, entryPaths, expiredEntries, readEntry } from "../../worktrees/trash/entry.ts";
import { trashRoot } from "../../worktrees/trash/place.ts";
import { inTurn } from "../../worktrees/turn.ts";
import { measure } from "../removal.ts";
import { type Cleared, clear, type Scope } from "./scope.ts";

export interface SweptTrees extends Omit<Swept, "removed"> {
  /** `bytes` is what the removal frees: the tree, less what the trash keeps of it. */
  removed: (Swept["removed"][number] & { bytes: number })[];
  skipped: "not_a_repo" | "no_store" | "roster_unavailable" | null;
}

function repositoryAt(root: string, { env, config }: Scope): Repository | undefined {
  return ifPresent(() => findCheckout(root))?.mainRoot === root ? new Repository(root, env, config) : undefined;
}

export async function sweepWorktrees(scope: Scope): Promise<SweptTrees> {
  const { root, room, removal } = scope;
  const none = { removed: [], kept: [], failed: [] };
  const repository = repositoryAt(root, scope);
  if (!repository || !room) return { ...none, skipped: repository ? "no_store" : "not_a_repo" };
  // With nothing to judge, a closed room's server need not be started.
  if (repository.trees().length === 0) return { ...none, skipped: null };
  try {
    const swept = await sweepTrees(repository, { room: new RoomLink(repository), dryRun: removal.dryRun });
    const removed = swept.removed.map(async (each) => {
      const { entry, tree } = each;
      return { ...each, bytes: entry ? Math.max(0, entry.bytes - entry.keptBytes) : (await measure(tree.path)).bytes };
    });
    return { ...swept, removed: await Promise.all(removed), skipped: null };
  } catch (error) {
    return { ...none, failed: [{ path: root, error: errorMessage(error) }], skipped: "roster_unavailable" };
  }
}

/** `files` counts the entries. */
export async function sweepTrash(scope: Scope): Promise<Cleared> {
  const { root, rooms, all, removal } = scope;
  const trash = trashRoot(removal.home);
  const roots = new Map([root, ...rooms.map(({ record }) => record.root)].map((each) => [workspaceId(each), each]));
  const entries = (all ? listDirectory(trash) : [workspaceId(root)]).flatMap((id) => expiredEntries(join(trash, id)));
  return clear(entries, async (entry) => {
    const { bytes } = await measure(entry);
    const owner = roots.get(basename(dirname(entry))) ?? ownerOf(entry);
    const repository = owner === undefined ? undefined : repositoryAt(owner, scope);
    // Its repository holds refs for it, which go too if that is still there.
    if (repository && !removal.dryRun && !removal.refusal(entryPaths(entry).record))
      await inTurn(repository, () => deleteEntry(repository, entry));
    else await removal.remove(entry);
    return { files: 1, bytes };
  });
}

/** For a repository that never had a room. A tree's Git directory is `ROOT/.git/worktrees/NAME`. */
function ownerOf(entry: string): string | undefined {
  const admin = readEntry(entry)?.admin;
  return admin && join(admin, "../../..");
}
