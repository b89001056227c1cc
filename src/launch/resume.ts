import type { Agent } from "../fleet/agent.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Checked } from "./check.ts";
import { refuseUnresumable } from "./continue.ts";
import type { Lane } from "./lanes.ts";
import { planSeats } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";
import { checkReturn, reseat, returningSeat, teamOf } from "./returning.ts";
import { agentsOf, type Seat } from "./seat.ts";
import { type Origin, originOf } from "./vet.ts";

export type Manner = Pick<LaunchRequest, "background" | "interactive">;

const AGENTS_PER_TAB = 6;
const COLUMNS_PER_TAB = 3;

function requestOf(manner: Manner, placement?: "tab"): LaunchRequest {
  return { spec: "", args: [], background: manner.background, interactive: manner.interactive, placement };
}

/** Brings any number of closed agents back, with the caller's environment: beside those of their lane, or in tabs. */
export function checkReopening(parts: Preparer, agents: Agent[], manner: Manner, caller: Caller): Checked[] {
  const { fleet, directory, places } = parts;
  const origin = originOf(parts, caller, "session", places.root);
  const request = requestOf({ ...manner, interactive: false }, "tab");
  const seatOf = (agent: Agent) => returningSeat(agent, {}, origin.vocabulary, true);
  const together = Map.groupBy(agents, (agent) => agent.team?.cohort ?? `#${directory.laneOf(agent)}`);
  return [...together.values()].flatMap((members) => {
    const [first] = members as [Agent];
    const isNeighbour = (live: Agent): boolean =>
      first.team
        ? live.team?.cohort === first.team.cohort
        : !live.parent && directory.laneOf(live) === directory.laneOf(first);
    const beside = fleet.find(isNeighbour)?.pane;
    if (beside !== undefined) {
      const split = { ...request, placement: undefined };
      return members.map((agent) => ({ ...checkReturn(parts, origin, split, [[seatOf(agent)]]), beside }));
    }
    const layout = teamLayout(origin, request, members);
    const tabs = layout ? [reseat(layout, members, seatOf)] : flat(members.map(seatOf));
    return tabs.map((columns) => checkReturn(parts, origin, request, columns));
  });
}

/** The layout of these members' team, if it can still be read and has a place for each. */
function teamLayout({ vocabulary }: Origin, request: LaunchRequest, members: Agent[]): Seat[][] | undefined {
  const team = members[0] && teamOf(members[0], vocabulary);
  try {
    const columns = team && planSeats({ ...request, spec: team.name }, vocabulary).columns;
    const seats = agentsOf(columns ?? []);
    const hasPlace = ({ role, launch }: Agent): boolean =>
      seats.some((seat, index) => seat.role === role && (role !== undefined || launch?.index === index));
    return members.every(hasPlace) ? columns : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function flat(seats: Seat[]): Seat[][][] {
  const tabs = Map.groupBy(seats, (_, index) => Math.floor(index / AGENTS_PER_TAB)).values();
  return Array.from(tabs, (tab) => [...Map.groupBy(tab, (_, index) => index % COLUMNS_PER_TAB).values()]);
}

export function checkLaneResume(parts: Preparer, { live, closed }: Lane, manner: Manner, caller: Caller): Checked[] {
  if (closed.length > 0) return checkReopening(parts, closed, manner, caller);
  const running = live.toSorted((a, b) => b.activity.lastAt - a.activity.lastAt);
  const { cwd, lane } = running[0] as Agent;
  const nothing = { columns: [], variables: new Map(), warnings: [], team: undefined, request: requestOf(manner) };
  return [{ ...originOf(parts, caller, "session", cwd), ...nothing, cwd, lane, occasion: "resume", running }];
}

/** `resume @ref`. One whose team or lane has nobody left opens where the caller is. */
export function checkResume(parts: Preparer, named: Agent, manner: Manner, caller: Caller): Checked {
  const agent = parts.fleet.newestNamed(named.petName) ?? named;
  refuseSubagent(agent, "resumed");
  if (!agent.ended) {
    throw new UserError("failed", `@${agent.petName} is running`, {
      fix: `go to it with \`rimz agents focus ${agent.id}\`, or start it again with \`rimz agents restart ${agent.id}\``,
    });
  }
  const { team, role } = agent;
  const mates = team ? [...parts.fleet.live.values().filter((live) => live.team?.checkout === team.checkout)] : [];
  const holder = mates.find((live) => role !== undefined && live.role === role);
  if (holder) {
    throw new UserError("failed", `@${holder.petName} has the role ${role} now`, {
      fix: `stop it first, with \`rimz agents stop ${holder.id}\``,
    });
  }
  if (!team) refuseUnresumable(agent);
  const origin = originOf(parts, caller, "session", agent.cwd);
  const seat = returningSeat(agent, {}, origin.vocabulary, true);
  return { ...checkReturn(parts, origin, requestOf(manner), [[seat]]), beside: mates[0]?.pane };
}

export function checkRestart(parts: Preparer, id: string, background: boolean, caller: Caller): Checked {
  const agent = parts.fleet.live.get(id);
  if (!agent)
    throw new UserError("failed", "it has ended", { fix: `bring it back with \`rimz agents resume @${id}\`` });
  refuseSubagent(agent, "restarted");
  if (agent.launch?.isRun) {
    throw new UserError("failed", `@${agent.petName} belongs to a supervised run`, {
      fix: `stop it, and then go on with \`rimz agents resume @${agent.petName}\``,
    });
  }
  const origin = originOf(parts, caller, "session", agent.cwd);
  const seat = returningSeat(agent, {}, origin.vocabulary);
  return checkReturn(parts, origin, requestOf({ background, interactive: false }, "tab"), [[seat]]);
}

function refuseSubagent({ parent, petName }: Agent, what: string): void {
  if (parent === undefined) return;
  throw new UserError("failed", `@${petName} is a subagent, and those are not ${what}`, { fix: "launch another" });
}
