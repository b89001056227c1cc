import type { Config } from "../config/keys.ts";
import type { Place } from "../fleet/places.ts";
import { timestamp } from "../runs/json.ts";
import type { Cohort } from "../teams/cohort.ts";
import type { memoryOf } from "../teams/memory.ts";
import { type Card, contextPercent, reasonOf, taskOf } from "./card.ts";
import { needy, type Pipeline, stateOf } from "./cohort.ts";

export type CohortJson = ReturnType<typeof cohortJson>;
export type StageJson = ReturnType<typeof stageJson>;

interface Facts {
  cohort: Cohort;
  members: readonly Card[];
  pipeline: Pipeline | undefined;
  place: Place;
  memory: ReturnType<typeof memoryOf>;
  shared: string;
  config: Config;
  handleOf(card: Card): string;
}

export function stageJson(pipeline: Pipeline | undefined) {
  if (!pipeline) return null;
  const { progress, owner } = pipeline;
  return {
    name: progress.stage.name,
    owner: owner?.role ?? null,
    owner_live: owner ? owner.id !== undefined : null,
    since: timestamp(progress.since),
  };
}

/** The stable form of a live cohort. */
export function cohortJson({ cohort, members, pipeline, place, memory, shared, config, handleOf }: Facts) {
  const counts: Partial<Record<Card["status"], number>> = {};
  for (const { status } of members) counts[status] = (counts[status] ?? 0) + 1;
  return {
    channel: cohort.lane,
    state: stateOf(members),
    status_counts: counts,
    last_activity_at: new Date(Math.max(0, ...members.map(({ agent }) => agent.activity.lastAt))).toISOString(),
    worktree: cohort.checkout,
    branch: place.branch ?? null,
    isolation: config["agents.isolation"],
    shared_dir: shared,
    stages: cohort.rules.stages,
    stage: stageJson(pipeline),
    pr: null,
    memory,
    roles: cohort.rules.roles.map(({ role }) => role),
    members: members.map((card) => ({
      role: card.agent.role ?? null,
      handle: handleOf(card),
      kind: card.agent.kind,
      status: card.status,
      phase: card.agent.verdict.phase ?? null,
      activity: reasonOf(card) ?? (card.status === "running" ? taskOf(card.agent) : undefined) ?? null,
      last_activity_at: new Date(card.agent.activity.lastAt).toISOString(),
      signals: [],
      context_fill_pct: contextPercent(card.agent),
      cost_usd: card.costUsd,
    })),
    attention: needy(members).map((card) => ({
      handle: handleOf(card),
      status: card.status,
      since: new Date(card.since).toISOString(),
      reason: reasonOf(card) ?? null,
    })),
  };
}
