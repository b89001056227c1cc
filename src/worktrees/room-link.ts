import { rimzHome } from "../os/paths.ts";
import { pidExists } from "../os/process.ts";
import { RoomClient } from "../room/client.ts";
import { findStateDirectory } from "../room/record.ts";
import { workspaceId } from "../room/workspace.ts";
import type { Repository } from "./repository.ts";
import type { WorktreeMethods } from "./services.ts";
import { UNUSED, type Usage } from "./verdict.ts";

/** What a command needs of a repository's room, which may be closed or never have been opened. */
export class RoomLink {
  private readonly client: RoomClient<WorktreeMethods> | undefined;
  /** While it is not, it has no agents and no open messages, and its server need not be started to say so. */
  private readonly mayBeOpen: boolean;

  constructor({ root, env }: Repository) {
    const { state, record } = findStateDirectory(rimzHome(env), { id: workspaceId(root), root });
    this.client = record && new RoomClient(state, { pid: process.pid, cwd: root, env });
    this.mayBeOpen = pidExists(record?.server?.pid ?? 0);
  }

  /** A closed room is asked too, for its holds. */
  async usage(path: string): Promise<Usage> {
    return (await this.client?.call("worktrees.usage", { paths: [path] }))?.[0] ?? UNUSED;
  }

  /** The handles of the agents in each of these trees. */
  async agentsIn(paths: string[]): Promise<string[][]> {
    const usages = this.mayBeOpen ? await this.client?.call("worktrees.usage", { paths }) : undefined;
    return usages?.map(({ agents }) => agents.map(({ handle }) => handle)) ?? [];
  }

  /** After a creation. */
  async clearLane(path: string): Promise<void> {
    if (this.mayBeOpen) await this.client?.call("worktrees.created", { path });
  }

  /** After a removal: archives the lane's open messages, and stops the agents that were in the tree. */
  async release(path: string, { agents }: Usage): Promise<void> {
    if (this.mayBeOpen) await this.client?.call("worktrees.removed", { path, agents: agents.map(({ id }) => id) });
  }
}
