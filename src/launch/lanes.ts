import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import { MAIN_LANE } from "../fleet/places.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import { laneOf } from "../worktrees/name.ts";
import { groupOf } from "./cohorts.ts";
import type { Preparer } from "./prepare.ts";
import type { Losses } from "./rebirth/losses.ts";
import { whyUnresumable } from "./returning.ts";

export interface Lane {
  name: string;
  live: Agent[];
  /** Those that a resume of the lane brings back. */
  closed: Agent[];
}

export type LaneParts = Preparer & { losses: Pick<Losses, "parked"> };

const MOST_RETURNING = 24;

/**
 * Which of a lane's closed agents, the last to end first, belong to its latest stretch of work: those that ran beside
 * the live ones, or with none live beside the last to end, those that are parked, and all that were launched with any.
 */
export function lastOccupants(live: Agent[], closed: Agent[], parked: ReadonlySet<string> = new Set()): Agent[] {
  const anchors = live.length > 0 ? live : closed.filter((agent) => !whyUnresumable(agent)).slice(0, 1);
  const since = Math.min(...anchors.map(({ registeredAt }) => registeredAt));
  const overlapping = closed.filter(({ id, ended }) => (ended?.at ?? 0) >= since || parked.has(id));
  const groups = new Set([...live, ...overlapping].map(groupOf));
  const present = [...live];
  const clashes = (agent: Agent) => (other: Agent) =>
    (["role", "name", "session"] as const).some((key) => agent[key] !== undefined && agent[key] === other[key]) ||
    (!!agent.team && !!other.team && agent.team.cohort !== other.team.cohort);
  for (const agent of closed) {
    const isWanted =
      groups.has(groupOf(agent)) && (agent.team !== undefined || parked.has(agent.id) || !whyUnresumable(agent));
    if (isWanted && !present.some(clashes(agent))) present.push(agent);
  }
  return present.slice(live.length, live.length + MOST_RETURNING).sort((a, b) => a.registeredAt - b.registeredAt);
}

function lanesOf({ fleet, directory, losses }: LaneParts, closed: Agent[]): Lane[] {
  const parked = new Set(losses.parked.map(({ id }) => id));
  const roots = [...fleet.live.values().filter(({ parent, launch }) => !parent && !launch?.isRun), ...closed];
  return Array.from(
    Map.groupBy(roots, (agent) => directory.laneOf(agent)),
    ([name, agents]) => {
      const live = agents.filter(({ ended }) => !ended);
      return { name, live, closed: lastOccupants(live, agents.slice(live.length), parked) };
    },
  );
}

export function resumableLanes(parts: LaneParts): Lane[] {
  return lanesOf(parts, parts.fleet.closed()).filter(({ closed }) => closed.some(({ cwd }) => existsSync(cwd)));
}

/** The lane that `#lane`, a worktree, a branch, a directory's name or a path stands for, even if nobody is in it. */
export function findLane(parts: LaneParts, scope: string, caller: Caller): Lane {
  const { fleet, places } = parts;
  const [name, path] = [scope.replace(/^#/, ""), resolve(caller.cwd, scope)];
  const named = fleet.closed({ lane: name });
  const lanes = lanesOf(parts, named.length > 0 ? named : fleet.closed());
  const isAt = ({ cwd }: Agent): boolean => {
    const { branch, checkout } = places.of(cwd);
    return branch === name || checkout === path || cwd === path;
  };
  const isRoot = name === basename(places.root) || path === places.root;
  const lane =
    [name, laneOf(name), isRoot ? MAIN_LANE : ""].flatMap((word) => lanes.filter((it) => it.name === word))[0] ??
    lanes.find(({ live, closed }) => [...live, ...closed].some(isAt));
  if (lane && lane.live.length + lane.closed.length > 0) return lane;
  const known = resumableLanes(parts).map((it) => `#${it.name}`);
  throw new UserError("failed", lane ? `#${lane.name} has no conversation to resume` : `there is no lane #${name}`, {
    fix: known.length > 0 ? `these can be resumed: ${known.join(", ")}` : "launch an agent with `rimz agents claude`",
  });
}
