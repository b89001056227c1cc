import type { Agent } from "../fleet/agent.ts";
import type { Cohort } from "../teams/cohort.ts";
import type { Cohorts } from "../teams/cohorts.ts";
import type { Progress } from "../teams/ledger.ts";
import { DONE } from "../worktrees/board.ts";
import { type Card, needsUser } from "./card.ts";

/** Where a cohort's work stands. */
export interface Pipeline {
  cohort: Cohort;
  progress: Progress;
  /** The role that the board names, and its member if that is live. */
  owner: { role: string; agent: Agent | undefined } | undefined;
}

export type CohortState = ReturnType<typeof stateOf>;

export function pipelineOf(cohorts: Cohorts, cohort: Cohort, progress: Progress | undefined): Pipeline | undefined {
  if (!progress) return undefined;
  const role = progress.stage.name === DONE ? undefined : progress.stage.owner;
  return { cohort, progress, owner: role === undefined ? undefined : { role, agent: cohorts.seated(cohort, role) } };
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
