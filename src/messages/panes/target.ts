import type { Agent } from "../../fleet/agent.ts";
import type { Directory } from "../../fleet/directory.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import type { Pane } from "../../mux/multiplexer.ts";
import { UserError } from "../../os/errors.ts";
import type { Room } from "../../room/room.ts";
import type { Caller } from "../../rpc/protocol.ts";

export interface Finder {
  room: Room;
  fleet: Fleet;
  directory: Directory;
}

/** The pane of this room that a pane id, an address or `sidebar` stands for, as of the last listing. */
export function resolvePane({ room, directory }: Finder, target: string, caller: Caller): Pane {
  room.requireSession();
  const missing = (message: string): never => {
    throw new UserError("failed", message, { fix: "see the room's panes with `rimz pane list`" });
  };
  if (target === "sidebar") {
    const tab = room.paneOf(caller.env)?.tab ?? room.activeTab?.id;
    return room.panes.values().find((pane) => pane.sidebar && pane.tab === tab) ?? missing("this tab has no sidebar");
  }
  const named = room.panes.values().find(({ id }) => id === target || directory.paneAddress(id) === target);
  if (named) return named;
  if (/^(\w+:|%)/.test(target)) return missing(`${target} is no pane of this room`);
  const [agent] = directory.resolve(target, caller);
  return room.panes.get(agent.pane ?? "") ?? missing(`${target} has no pane yet`);
}

/** By pane. Where an agent was started over a suspended one, the newer. */
export function agentsByPane({ fleet, room }: Finder): Map<string | undefined, Agent> {
  const here = fleet.live.values().filter(({ muxInstance }) => muxInstance === room.record.server?.instance);
  return new Map(here.map((agent) => [agent.pane, agent]));
}
