import type { Agent, Arrival } from "../fleet/agent.ts";
import type { Checked } from "./check.ts";
import { modeOf } from "./limits.ts";
import { lineupOf } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import { type AgentSeat, agentsOf } from "./seat.ts";

/** The record of a seat's agent. `id` names the launch, unless the agent belongs to an earlier one. */
export function arrivalOf({ room }: Preparer, checked: Checked, seat: AgentSeat, id: string): Arrival {
  const { request, purpose, launcher, depth, columns, team, occasion, cwd, lane, channel } = checked;
  const { settings, follows, session } = seat;
  const { model, effort, profile, subagents } = settings;
  const isMember = team !== undefined && (occasion !== "seat" || settings.team !== undefined);
  const group = checked.group ?? id;
  const index = occasion === "seat" ? team?.seats.findIndex(({ role }) => role === seat.role) : undefined;
  const isAsBefore = session !== undefined && Bun.deepEquals(follows?.launch?.overrides, seat.overrides);
  return {
    ...{ kind: seat.adapter.kind, profile, mode: modeOf(seat), muxInstance: room.record.server?.instance ?? "" },
    role: purpose !== "session" && settings.role ? undefined : seat.role,
    ...{ name: request.name, description: request.description, cwd, lane, channel, hooked: true },
    team: isMember ? { name: team.name, cohort: group, checkout: cwd } : undefined,
    parent: purpose === "subagent" ? launcher?.id : undefined,
    ...(follows && inherited(follows)),
    launch: {
      ...{ id: group, index: index ?? agentsOf(columns).indexOf(seat), lineup: lineupOf(columns) },
      ...(follows?.launch && { id: follows.launch.id, index: follows.launch.index, lineup: follows.launch.lineup }),
      depth: follows?.launch?.depth ?? depth,
      ...{ prompted: seat.prompt !== undefined, isRun: purpose !== "session", cell: seat.word, subagents },
      ...saved(seat),
    },
    ...(session !== undefined && { session, firstPrompt: follows?.firstPrompt }),
    details: {
      ...(session !== undefined && { title: follows?.details.title, context: follows?.details.context }),
      ...(isAsBefore && { window: follows?.details.window }),
      ...{ model, effort },
    },
  };
}

function inherited({ id, name, role, description, cwd, lane, channel, team }: Agent): Partial<Arrival> {
  return { follows: id, name, role, description, cwd, lane, channel, team };
}

/** Raw arguments are not given again, so a strict mode that they set is kept as a setting. */
function saved(seat: AgentSeat): Pick<NonNullable<Agent["launch"]>, "overrides" | "held"> {
  const { resuming: _, ...overrides } = seat.overrides;
  const mode = modeOf(seat);
  const isFromArgs = mode !== modeOf({ ...seat, args: [] }) && (mode === "plan" || mode === "ask");
  return isFromArgs ? { overrides: { ...overrides, mode }, held: true } : { overrides, held: seat.held };
}
