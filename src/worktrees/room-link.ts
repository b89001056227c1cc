import { errorMessage, UserError } from "../os/errors.ts";
import { rimzHome } from "../os/paths.ts";
import { pidExists } from "../os/process.ts";
import { RoomClient } from "../room/client.ts";
import { findStateDirectory, knownRooms, type RoomRecord } from "../room/record.ts";
import { workspaceId } from "../room/workspace.ts";
import type { Repository } from "./repository.ts";
import type { WorktreeMethods } from "./services.ts";
import type { Usage } from "./verdict.ts";

type Client = RoomClient<WorktreeMethods>;

/** While it is not, it has no agents and no open messages, and its server need not be started to say so. */
function mayBeOpen(record: RoomRecord | undefined): boolean {
  return pidExists(record?.server?.pid ?? 0);
}

/**
 * What a command needs of a repository's room, which may be closed or never have been opened, and of the other open
 * rooms, whose agents and panes can be in any directory.
 */
export class RoomLink {
  private readonly own: Client | undefined;
  private readonly ownIfOpen: Client | undefined;
  private readonly others: { root: string; client: Client }[];
  /** The other rooms that have named an agent, by its id. */
  private readonly hosts = new Map<string, Client>();

  constructor({ root, env }: Repository) {
    const clientOf = (state: string): Client => new RoomClient(state, { pid: process.pid, cwd: root, env });
    const { state, record } = findStateDirectory(rimzHome(env), { id: workspaceId(root), root });
    this.own = record && clientOf(state);
    this.ownIfOpen = mayBeOpen(record) ? this.own : undefined;
    this.others = knownRooms(rimzHome(env))
      .filter((room) => room.state !== state && mayBeOpen(room.record))
      .map((room) => ({ root: room.record.root, client: clientOf(room.state) }));
  }

  /** The repository's room is asked even when it is closed, for its holds. */
  async usage(path: string): Promise<Usage> {
    const usages = (await this.ask(this.own, [path])).flat();
    return {
      agents: usages.flatMap(({ agents }) => agents),
      panes: usages.flatMap(({ panes }) => panes),
      holds: usages.flatMap(({ holds }) => holds),
      awaited: usages.some(({ awaited }) => awaited),
    };
  }

  /** The handles of the agents in each of these trees. */
  async agentsIn(paths: string[]): Promise<string[][]> {
    const rooms = await this.ask(this.ownIfOpen, paths);
    return paths.map((_, at) => rooms.flatMap((usages) => usages[at]?.agents.map(({ handle }) => handle) ?? []));
  }

  /** After a creation. */
  async clearLane(path: string): Promise<void> {
    await this.ownIfOpen?.call("worktrees.created", { path });
  }

  /** After a removal: archives the lane's open messages, and stops the agents that were in the tree. */
  async release(path: string, usage: Usage): Promise<void> {
    const agents = usage.agents.map(({ id }) => id);
    // Of the other rooms, only one that had agents in the tree is told, and its lane of that name is another.
    const hosts = new Set([this.ownIfOpen, ...agents.map((id) => this.hosts.get(id))]);
    await Promise.all(
      [...hosts].map((client) =>
        client?.call("worktrees.removed", { path, agents, isLane: client === this.ownIfOpen }),
      ),
    );
  }

  /** Each room's answer for each path. */
  private ask(own: Client | undefined, paths: string[]): Promise<Usage[][]> {
    const others = this.others.map(async ({ root, client }) => {
      const usages = await client.call("worktrees.usage", { paths }).catch((cause) => {
        throw new UserError("failed", `the room of ${root} may have agents in the worktree: ${errorMessage(cause)}`, {
          fix: "run `rimz doctor` there, and try again",
          cause,
        });
      });
      for (const { id } of usages.flatMap(({ agents }) => agents)) this.hosts.set(id, client);
      return usages;
    });
    return Promise.all([own?.call("worktrees.usage", { paths }) ?? [], ...others]);
  }
}
