import * as v from "valibot";
import { adapters } from "../adapters/registry.ts";
import { UserError } from "../os/errors.ts";
import { endProcesses, isRunning, type ProcessId, processTree } from "../os/process.ts";
import { processTable } from "../os/process-table.ts";
import type { Room } from "../room/room.ts";
import { method } from "../rpc/method.ts";
import type { Agent } from "./agent.ts";
import type { Directory } from "./directory.ts";
import type { Fleet } from "./fleet.ts";
import type { Presence } from "./presence.ts";

interface Parts {
  fleet: Fleet;
  room: Room;
  directory: Directory;
  presence: Presence;
}

export interface StopPlan extends Pick<Agent, "id" | "pane" | "muxInstance"> {
  processes: ProcessId[];
}

const GRACE_MS = 2000;

/** The pane that an agent, live or ended, has in this room. Pane ids start again with each multiplexer server. */
export function openPane(room: Room, { pane = "", muxInstance }: Pick<Agent, "pane" | "muxInstance">) {
  return muxInstance === room.record.server?.instance ? room.panes.get(pane) : undefined;
}

/** Noted before the pane closes, since children whose parent has gone can no longer be traced to it. */
export function planStop(room: Room, agent: Agent): StopPlan {
  const isOwn = ({ pid }: { pid: number }): boolean => {
    const argv = processTable.argv(pid);
    return !adapters.some((adapter) => adapter.isSharedProcess?.(argv));
  };
  // Until a launch has reported its pid, all that runs in its new pane is the agent's.
  const root = agent.process ?? processTable.info(openPane(room, agent)?.pid ?? 0);
  const { id, pane, muxInstance } = agent;
  return { id, pane, muxInstance, processes: root && isRunning(root) ? processTree(root.pid, isOwn) : [] };
}

/** Throws unless the pane and the processes are gone. Doing it again does no harm. */
export async function stopAgent({ fleet, room, presence }: Parts, plan: StopPlan, cause: string): Promise<void> {
  fleet.write(() => fleet.end(plan.id, { source: "process", cause, at: Date.now() }));
  const shared = fleet.find((other) => other.pane === plan.pane);
  const pane = shared ? undefined : openPane(room, plan);
  // It may have closed by itself; the listing below decides.
  if (pane) await room.session.closePane(pane.id).catch(() => {});
  const left = await endProcesses(plan.processes, GRACE_MS);
  await presence.refresh();
  if (left.length > 0) throw new Error(`process ${left.map(({ pid }) => pid).join(", ")} would not end`);
  if (pane && openPane(room, plan)) throw new Error("its pane would not close");
}

export function controlMethods({ room, directory }: Parts) {
  return {
    "agents.focus": method(v.object({ ref: v.string() }), async ({ ref }, { caller }) => {
      const [agent] = directory.resolve(ref, caller);
      if (agent.pane === undefined)
        throw new UserError("failed", `${ref} has no pane yet`, { fix: "try again in a moment" });
      await room.session.focus(agent.pane);
      return {
        address: directory.handles(caller)(agent),
        attached: room.layout?.attached,
      };
    }),
  };
}
