import { DONE } from "../definitions/names.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Status } from "../fleet/status.ts";
import type { Cohort } from "../teams/cohort.ts";
import { BOARD_HOLD, type Cohorts } from "../teams/cohorts.ts";
import { ownProgress, type Progress } from "../teams/ledger.ts";
import { type Card, needsUser, shownStatus } from "./card.ts";

/** Where a cohort's work stands. */
export interface Pipeline {
  cohort: Cohort;
  progress: Progress;
  /** The role that the board names, and its member if that is live. */
  owner: { role: string; id: string | undefined } | undefined;
}

export function pipelineOf(cohorts: Cohorts, cohort: Cohort, board: Progress | undefined): Pipeline | undefined {
  const progress = ownProgress(cohort, board);
  if (!progress) return undefined;
  const role = progress.stage.name === DONE ? undefined : progress.stage.owner;
  return { cohort, progress, owner: role === undefined ? undefined : { role, id: cohorts.seated(cohort, role)?.id } };
}

export function stateOf(members: readonly Card[]) {
  if (members.some(needsUser)) return "blocked";
  if (members.some(({ status }) => status === "paused")) return "paused";
  return members.some(({ status }) => status === "running") ? "working" : "idle";
}

/** By the rule of `agents list`, and longest waiting first. */
export function needy(members: readonly Card[]): Card[] {
  return members.filter((card) => needsUser(card) || card.status === "paused").sort((a, b) => a.since - b.since);
}

/** Since when no member has had anything to do, and the board has not moved. Undefined while one has. */
export function quietSince(members: readonly Agent[], { since = 0 }: Progress): number | undefined {
  const isResting = ({ verdict: { status }, holds = {} }: Agent): boolean =>
    (status === "idle" || status === "success") && Object.keys(holds).every((kind) => kind === BOARD_HOLD);
  return members.every(isResting) ? Math.max(since, ...members.map((member) => member.since)) : undefined;
}

/** What a team adds to the sidebar's counts, in which it is one unit of work. */
export function unitStatuses(members: readonly Card[]): Status[] {
  const statuses = members.map(shownStatus);
  const calling = (["waiting", "failed", "paused"] as const).filter((status) => statuses.includes(status));
  const pipeline = members[0]?.pipeline;
  const owner = members.find(({ agent }) => agent.id === pipeline?.owner?.id);
  const unowned = (["running", "idle", "success"] as const).find((status) => statuses.includes(status));
  const owned = owner && (shownStatus(owner) === "running" ? "running" : "idle");
  const calm = pipeline?.progress.stage.name === DONE ? "success" : (owned ?? unowned);
  return calm && (calling.length === 0 || calm === "running") ? [...calling, calm] : calling;
}
