import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as v from "valibot";
import { Catalogue } from "../definitions/catalogue.ts";
import type { Agent } from "../fleet/agent.ts";
import { MAIN_LANE } from "../fleet/places.ts";
import { holderOf } from "../launch/cohorts.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import { addressOf, type Cohort, notLive } from "./cohort.ts";
import type { Parts } from "./parts.ts";
import { checkoutAt } from "./record.ts";

export const Word = v.pipe(v.string(), v.maxLength(1000));
export const Target = v.object({ team: Word, lane: v.optional(Word) });
export type Target = v.InferOutput<typeof Target>;

type Finder = Pick<Parts, "cohorts" | "directory" | "fleet" | "places" | "settings">;

export function catalogueFor({ places, settings }: Finder, { env }: Caller): Catalogue {
  return new Catalogue(env, places.root, settings.config);
}

/** The cohorts in a lane. Where there are none, those in the worktree or on the branch of that name. */
export function inLane({ places }: Finder, cohorts: readonly Cohort[], lane: string): Cohort[] {
  const own = cohorts.filter((cohort) => cohort.lane === lane);
  const isThere = ({ checkout }: Cohort): boolean =>
    basename(checkout) === lane ||
    (lane === MAIN_LANE ? checkout === places.root : places.of(checkout).branch === lane);
  return own.length > 0 ? own : cohorts.filter(isThere);
}

/** The one live cohort that a target means. With no lane, that in the caller's lane, or else the only one. */
export function liveCohort(parts: Finder, target: Target, caller: Caller): Cohort {
  const { team, lane } = target;
  const live = parts.cohorts.live.filter((cohort) => cohort.team === team);
  const here = parts.directory.viewpoint(caller).lane ?? MAIN_LANE;
  const near = live.filter((cohort) => cohort.lane === here);
  const found = lane === undefined ? (near.length > 0 ? near : live) : inLane(parts, live, lane);
  if (found.length === 0) throw notLive(target, live, catalogueFor(parts, caller).teams());
  return only(found, "name one as TEAM#LANE");
}

/** The cohort that a wait means: a live one, or else a stopped one whose board is still its own. */
export function awaitedCohort(parts: Finder, target: Target, caller: Caller): Cohort {
  const meant = (cohorts: Cohort[]): Cohort[] => {
    const own = cohorts.filter(({ team }) => team === target.team);
    return target.lane === undefined ? own : inLane(parts, own, target.lane);
  };
  const stopped = meant(parts.cohorts.live).length > 0 ? [] : meant(parts.cohorts.lastStopped);
  const found = stopped.filter(({ checkout }) => existsSync(checkout));
  return found.length > 0 ? only(found, "name one as TEAM#LANE") : liveCohort(parts, target, caller);
}

/** The stopped cohorts whose unfinished boards keep other teams out of their checkouts. */
export function holdingCohorts(parts: Finder): Cohort[] {
  return parts.cohorts.lastStopped.filter(({ id, checkout }) => holderOf(parts, { checkout })?.cohort === id);
}

/** The caller as a member of a team. A subagent acts for its parent. */
export function callingMember({ directory, fleet }: Finder, caller: Caller): { me?: Agent; member?: Agent } {
  const me = directory.callingAgent(caller);
  const member = me?.parent === undefined ? me : fleet.record(me.parent);
  return { me, member: member?.team && member };
}

/** Who a board says that an entry is from. Another agent goes by its pet name, since a chosen one could be a role's. */
export function signerOf(me: Agent | undefined, member: Agent | undefined): string {
  return member?.role ?? me?.petName ?? "user";
}

/** We write with more rights than a sandboxed agent has, so only to its own team's board or its own checkout's. */
export function requireReach({ places }: Finder, checkout: string, caller: Caller, member: Agent | undefined): void {
  const { confinedAs, cwd } = caller;
  if (confinedAs === undefined || [member?.team?.checkout, cwd, places.of(cwd).checkout].includes(checkout)) return;
  throw new UserError("failed", `the board of ${checkout} is outside your sandbox`, {
    fix: "send the team's leader a message instead",
  });
}

/** The cohorts whose board a call means: the live ones, or else a stopped one that still holds it. */
export function boardsMeant(
  parts: Finder,
  where: Target | { checkout: string; team?: string | undefined },
  member: Agent | undefined,
): Cohort[] {
  const isMeant = (cohort: Cohort): boolean =>
    (where.team === undefined || cohort.team === where.team) &&
    ("checkout" in where
      ? cohort.checkout === where.checkout
      : inLane(parts, [cohort], where.lane ?? MAIN_LANE).length > 0);
  const live = parts.cohorts.live.filter(isMeant);
  const holds = ({ id, checkout }: Cohort): boolean => holderOf(parts, { checkout })?.cohort === id;
  const near = live.length > 0 ? live : parts.cohorts.stopped.filter(isMeant).filter(holds);
  const found = "checkout" in where ? near : inLane(parts, near, where.lane ?? MAIN_LANE);
  if (!member?.team || found.length === 0) return found;
  const own = found.filter(({ id }) => id === member.team?.cohort);
  if (own.length > 0) return own;
  throw new UserError("failed", `you are in another cohort than ${found.map(addressOf).join(", ")}`, {
    fix: "send its leader a message instead",
  });
}

export function only(cohorts: readonly Cohort[], fix: string): Cohort {
  const [first, ...more] = cohorts;
  if (first && more.length === 0) return first;
  throw new UserError("failed", `that could mean any of ${cohorts.map(addressOf).join(", ")}`, { fix });
}

/** The checkout of a call that names no cohort. */
export function checkoutOf({ env, cwd, confinedAs }: Caller, member: Agent | undefined): string {
  const named = confinedAs === undefined ? env.RIMZ_WORKTREE_PATH : undefined;
  return (!named && member?.team?.checkout) || checkoutAt(cwd, named);
}
