import { join } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import { roomPaths } from "../room/paths.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Prepared, PreparedPane, Preparer } from "./prepare.ts";

export type Receipt = ReturnType<typeof receiptOf>;

/** What a command is told of the launches that it made. */
export function receiptOf({ room, fleet, directory }: Preparer, launches: Prepared[], caller: Caller) {
  const [{ cwd: path, placement, team, running, columns }] = launches as [Prepared];
  const handleOf = directory.handles(caller);
  const panes: Partial<PreparedPane>[] = running
    ? running.members.map((agentId) => ({ agentId, leads: agentId === running.leader }))
    : launches.flatMap((launch) => launch.columns.flat());
  const members = panes.flatMap(({ agentId = "", ...pane }) => {
    const agent = fleet.record(agentId);
    return agent ? { ...pane, agent } : [];
  });
  const first: Agent | undefined = members[0]?.agent;
  const [launcher, prompted] = [directory.callingAgent(caller), members.find((member) => member.prompted)?.agent];
  const isErrand = team?.is_new && launcher && prompted;
  return {
    path,
    lane: first ? directory.laneOf(first) : null,
    placement,
    team: team ?? null,
    /** Where the leader's last answer is put for the agent that launched its team. */
    response: isErrand ? join(roomPaths(room.state).out, launcher.petName, `${prompted.petName}.output`) : null,
    already_running: running !== undefined,
    agents: members.map(({ agent, leads = false, prompted = false, session = null, whyFresh = null }) => ({
      ...{ id: agent.id, handle: handleOf(agent), name: agent.name ?? agent.petName, kind: agent.kind },
      ...{ role: agent.role ?? null, profile: agent.profile ?? null, model: agent.details.model ?? null },
      ...{ pane: directory.paneAddress(agent.pane) ?? null, leads, prompted, resumed: session, why_fresh: whyFresh },
    })),
    runHere: placement === "here" ? columns[0]?.[0]?.argv : undefined,
    warnings: [...new Map(launches.flatMap(({ warnings }) => warnings).map((it) => [it.message, it])).values()],
  };
}
