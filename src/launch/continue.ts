import { basename } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import { MAIN_LANE } from "../fleet/places.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import { laneOf } from "../worktrees/name.ts";
import type { Checked } from "./check.ts";
import { groupOf } from "./cohorts.ts";
import { lineupOf, type Plan, planSeats } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import { type LaunchRequest, overridesOf } from "./request.ts";
import { checkReturn, reseat, returningSeat, whyUnresumable } from "./returning.ts";
import { type AgentSeat, agentsOf } from "./seat.ts";
import { originOf } from "./vet.ts";

const MOST_OFFERED = 8;

/** `SPEC --continue`: the newest that matches in the named worktree, else in the caller's, else in the room. */
export function checkContinue(
  parts: Preparer,
  request: LaunchRequest,
  worktree: string | undefined,
  caller: Caller,
): Checked {
  const { fleet, places, directory } = parts;
  const origin = originOf(parts, caller, "session", places.root);
  const changes = overridesOf(request);
  const plan = planSeats(request, origin.vocabulary);
  const seats = agentsOf(plan.columns);
  const isInScope = scopeOf(parts, worktree, caller);
  const matches = (agent: Agent): boolean =>
    !agent.parent && !agent.launch?.isRun && isInScope(agent) && isOf(plan, agent);
  const closed = fleet.closed(plan.isWhole && plan.team ? { team: plan.team.name } : {});
  const isAlone = !plan.isWhole && seats.length === 1;
  const newest = closed.find(matches);
  const rival = fleet.find((live) => {
    if (!newest) return matches(live);
    if (newest.team)
      return live.team?.checkout === newest.team.checkout && isOf(plan, live) && live.lane === newest.lane;
    return (
      (matches(live) && live.registeredAt > (newest.ended?.at ?? 0)) || (!isAlone && groupOf(live) === groupOf(newest))
    );
  });
  if (rival) {
    const handle = directory.handles(caller)(rival);
    throw new UserError("failed", `${request.spec} is still running, as ${handle}`, {
      fix: `go to it with \`rimz agents focus '${handle}'\`; \`rimz agents resume '#${directory.laneOf(rival)}'\` brings back those that closed`,
    });
  }
  if (!newest) throw nothingToContinue(parts, request.spec, worktree);

  const seatOf = (member: Agent): AgentSeat => {
    // The mode of `claude-plan` is asked for as much as that of a flag.
    const suffix = isAlone && !seats[0]?.settings.profile ? seats[0]?.mode : undefined;
    return returningSeat(member, { ...(suffix && { mode: suffix }), ...changes }, origin.vocabulary);
  };
  if (isAlone) refuseUnresumable(newest);
  const columns = isAlone
    ? plan.columns.map((column) =>
        column.map((seat) => (seat.type === "agent" ? { ...seatOf(newest), leads: true } : seat)),
      )
    : reseat(plan.columns, fleet.closed({ launch: groupOf(newest) }), seatOf);
  if (!agentsOf(columns).some(({ follows }) => follows)) throw nothingToContinue(parts, request.spec, worktree);
  const placement = request.placement ?? (worktree === undefined ? undefined : "tab");
  return checkReturn(parts, origin, { ...request, placement }, columns);
}

export function refuseUnresumable(agent: Agent): void {
  const reason = whyUnresumable(agent);
  if (reason === undefined) return;
  throw new UserError("failed", `@${agent.petName} cannot be resumed: ${reason}`, {
    fix: `start a new one with \`rimz agents ${agent.launch?.cell ?? agent.kind}\``,
  });
}

function isOf({ columns, team, isWhole }: Plan, agent: Agent): boolean {
  if (isWhole) return agent.team?.name === team?.name;
  const [seat, second] = agentsOf(columns);
  if (!seat || second) return !agent.team && agent.launch?.lineup === lineupOf(columns);
  const { profile, kind, team: seatOf } = seat.settings;
  const isSame = profile === undefined ? agent.kind === kind : agent.profile === profile;
  return isSame && agent.team?.name === seatOf && (!seat.role || seat.role === agent.role);
}

function scopeOf(
  { places, directory }: Preparer,
  worktree: string | undefined,
  caller: Caller,
): (agent: Agent) => boolean {
  const here = places.of(caller.cwd);
  if (worktree === undefined)
    return ({ cwd }) => !here.checkout || here.isMain || places.of(cwd).checkout === here.checkout;
  const names = [worktree, laneOf(worktree)];
  return (agent) => {
    const { isMain, checkout } = places.of(agent.cwd);
    return [directory.laneOf(agent), isMain ? MAIN_LANE : basename(checkout ?? "")].some((name) =>
      names.includes(name),
    );
  };
}

function nothingToContinue({ fleet, directory }: Preparer, spec: string, worktree: string | undefined): UserError {
  const offers = fleet
    .closed()
    .filter((agent) => !whyUnresumable(agent))
    .map((agent) => `${agent.team?.name ?? agent.profile ?? agent.kind} in #${directory.laneOf(agent)}`);
  return new UserError("failed", `there is no ${spec} to resume${worktree === undefined ? "" : ` in #${worktree}`}`, {
    fix:
      offers.length > 0
        ? `these can be resumed: ${[...new Set(offers)].slice(0, MOST_OFFERED).join(", ")}`
        : `launch it with \`rimz agents ${spec}\``,
  });
}
