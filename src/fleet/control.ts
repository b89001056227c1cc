import * as v from "valibot";
import { adapterFor, adapters } from "../adapters/registry.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { endProcesses, isRunning, processTree } from "../os/process.ts";
import { processTable } from "../os/process-table.ts";
import type { Room } from "../room/room.ts";
import { decideOnce } from "../rpc/calls.ts";
import { method } from "../rpc/method.ts";
import type { Store } from "../store/store.ts";
import type { Agent } from "./agent.ts";
import type { Directory } from "./directory.ts";
import type { Fleet } from "./fleet.ts";
import type { Presence } from "./presence.ts";

interface Parts {
  fleet: Fleet;
  room: Room;
  store: Store;
  directory: Directory;
  presence: Presence;
}

const GRACE_MS = 2000;

export function controlMethods({ fleet, room, store, directory, presence }: Parts) {
  /** Noted before the pane closes, since children whose parent has gone can no longer be traced to it. */
  function planStop(agent: Agent, address: string) {
    const isOwn = ({ pid }: { pid: number }): boolean => {
      const argv = processTable.argv(pid);
      return !adapters.some((adapter) => adapter.isSharedProcess?.(argv));
    };
    // Until a launch has reported its pid, all that runs in its new pane is the agent's.
    const root = agent.process ?? processTable.info(room.panes.get(agent.pane ?? "")?.pid ?? 0);
    const processes = root && isRunning(root) ? processTree(root.pid, isOwn) : [];
    const { id, pane, muxInstance, session } = agent;
    const resume = session === undefined ? undefined : adapterFor(agent.kind)?.resumeCommand?.(session);
    return { id, pane, muxInstance, address, resume, processes };
  }

  async function stop({ id, pane, muxInstance, processes }: ReturnType<typeof planStop>): Promise<void> {
    fleet.write(() => fleet.end(id, { source: "process", cause: "stopped with `rimz agents stop`", at: Date.now() }));
    const shared = fleet.find((other) => other.pane === pane);
    const isOpen = (): boolean => muxInstance === room.record.server?.instance && room.panes.has(pane ?? "");
    // It may have closed by itself; the listing below decides.
    if (pane !== undefined && isOpen() && !shared) await room.session.closePane(pane).catch(() => {});
    const left = await endProcesses(processes, GRACE_MS);
    await presence.refresh();
    if (left.length > 0) throw new Error(`process ${left.map(({ pid }) => pid).join(", ")} would not end`);
    if (isOpen() && !shared) throw new Error("its pane would not close");
  }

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

    "agents.stop": method(v.object({ ref: v.string(), all: v.boolean() }), ({ ref, all }, { id, caller }) => {
      const { decision: plans } = decideOnce(store, id, () => {
        const handleOf = directory.handles(caller);
        return directory.resolve(ref, caller, { many: all }).map((agent) => planStop(agent, handleOf(agent)));
      });
      return Promise.all(
        plans.map(async (plan) => ({
          id: plan.id,
          address: plan.address,
          resume: plan.resume ?? null,
          error: await stop(plan).then(() => null, errorMessage),
        })),
      );
    }),
  };
}
