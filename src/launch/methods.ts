import type { Presence } from "../fleet/presence.ts";
import { decideOnce } from "../rpc/calls.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Store } from "../store/store.ts";
import { confirmPanes, type Opener, openPanes } from "./open.ts";
import { type Prepared, type Preparer, prepareLaunch } from "./prepare.ts";
import { LaunchRequest } from "./request.ts";

type Parts = Preparer & Opener & { store: Store; presence: Presence };

export function launchMethods(parts: Parts) {
  const { room, store, fleet, presence } = parts;
  return {
    "agents.launch": method(LaunchRequest, async (request, call) => {
      await presence.refresh();
      await room.assertSetup();
      const { decision: prepared, repeated } = decideOnce(store, call.id, () =>
        fleet.write(() => prepareLaunch(parts, request, call)),
      );
      let { placement } = prepared;
      if (placement !== "here") {
        if (repeated) await confirmPanes(fleet, prepared);
        else placement = await openPanes(parts, prepared, call.caller);
        await presence.refresh();
      }
      const runHere = placement === "here" ? prepared.columns[0]?.[0]?.argv : undefined;
      return { path: prepared.cwd, placement, agents: members(parts, prepared, request, call.caller), runHere };
    }),
  };
}

function members({ fleet, directory }: Parts, { columns }: Prepared, { model }: LaunchRequest, caller: Caller) {
  const handleOf = directory.handles(caller);
  return columns.flat().flatMap(({ agentId = "", prompted = false }) => {
    const agent = fleet.record(agentId);
    if (!agent) return [];
    return {
      id: agent.id,
      handle: handleOf(agent),
      name: agent.name ?? agent.petName,
      kind: agent.kind,
      model: model ?? null,
      pane: directory.paneAddress(agent.pane) ?? null,
      prompted,
    };
  });
}
