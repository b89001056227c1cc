import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Launcher } from "./launcher.ts";
import type { Prepared } from "./prepare.ts";
import { LaunchRequest } from "./request.ts";

interface Parts {
  launcher: Launcher;
  fleet: Fleet;
  directory: Directory;
}

export function launchMethods(parts: Parts) {
  return {
    "agents.launch": method(LaunchRequest, async (request, call) => {
      const [prepared] = (await parts.launcher.launch([request], call, "session")) as [Prepared];
      const { cwd: path, placement, warnings } = prepared;
      const runHere = placement === "here" ? prepared.columns[0]?.[0]?.argv : undefined;
      return { path, placement, agents: members(parts, prepared, request, call.caller), runHere, warnings };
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
