import { askId } from "../fleet/activity.ts";
import { type Agent, contextTokens } from "../fleet/agent.ts";
import { isWorking } from "../fleet/children.ts";
import { timestamp } from "../runs/json.ts";
import { type Card, contextPercent, contextSeverity, modelLabel, reasonOf, taskOf } from "./card.ts";
import { stageJson } from "./cohort-json.ts";
import type { Subagent } from "./subagents.ts";

export type CardJson = ReturnType<typeof cardJson>;

/** How one reader names agents and panes. */
export interface Reader {
  me: string | undefined;
  handleOf(agent: Agent): string;
  paneAddress(pane: string | undefined): string | undefined;
}

/** The stable form of a card. What is unknown is null, zero or empty, and never left out. */
export function cardJson(card: Card, reader: Reader) {
  const { agent, place } = card;
  const { verdict, activity, details, ended } = agent;
  const { ask, error } = ended ? { ask: undefined, error: undefined } : verdict;
  const launched = {
    source: agent.launch ? "launch" : "process",
    cause: agent.launch ? "it was launched" : "it was found in a pane",
  };
  const evidence = ended ?? card.guard ?? verdict.evidence ?? { ...launched, at: agent.registeredAt };
  return {
    id: agent.id,
    kind: agent.kind,
    handle: reader.handleOf(agent),
    name: agent.name ?? agent.petName,
    name_explicit: agent.name !== undefined,
    pet_name: agent.petName,
    profile: agent.profile ?? null,
    role: agent.role ?? null,
    team: agent.team?.name ?? null,
    stage: stageJson(card.pipeline),
    mode: agent.mode ?? null,
    me: agent.id === reader.me,
    parent: agent.parent ?? null,
    session_id: agent.session ?? null,
    pid: agent.process?.pid ?? null,
    status: ended ? ("ended" as const) : card.status,
    phase: (!ended && verdict.phase) || null,
    evidence: { source: evidence.source, cause: evidence.cause, at: new Date(evidence.at).toISOString() },
    turn_error: error ?? (card.guard ? { class: "guard", label: card.guard.cause } : null),
    ask: ask
      ? {
          id: askId(agent.id, ask),
          kind: ask.kind,
          text: ask.text,
          options: ask.questions?.[0]?.options.map(({ label }) => label) ?? [],
          sub_agent: ask.child ?? null,
          asked_at: timestamp(ask.asked.at),
        }
      : null,
    reason: (!ended && reasonOf(card)) || null,
    unread: card.unread && !ended,
    attention_score: ended ? 0 : attentionScore(card),
    tracked: card.tracked,
    tip: card.tip ?? null,
    description: taskOf(agent) ?? null,
    pending_waits: [],
    queued_messages: agent.holds?.message ?? 0,
    idle_stop: card.idleStop && {
      after_secs: card.idleStop.afterMs / 1000,
      asked_at: timestamp(card.idleStop.askedAt),
    },
    sub_agents: [
      ...activity.children.map((child) => ({
        id: child.id,
        type: child.role ?? null,
        task: child.task ?? null,
        model: child.model ?? null,
        status: !isWorking(child) || ended ? "done" : ask?.child === child.id ? "waiting" : "running",
        started_at: timestamp(child.startedAt),
        ended_at: timestamp(child.endedAt),
        ...{ handle: null, run_id: null, pane: null, cost_usd: null },
      })),
      ...card.subagents.map((child) => subagentJson(child, reader)),
    ],
    model: { id: details.model ?? null, effort: details.effort ?? null, label: modelLabel(agent) ?? null },
    context: {
      fill_pct: contextPercent(agent) ?? null,
      used_tokens: contextTokens(agent),
      window: details.window ?? null,
      severity: contextSeverity(agent),
      compactions: activity.compactions,
      compacting: activity.compactingSince !== undefined,
    },
    stats: {
      input_tokens: details.context?.input ?? 0,
      output_tokens: details.context?.output ?? 0,
      cache_read_tokens: details.context?.cacheRead ?? 0,
      cache_write_tokens: details.context?.cacheWrite ?? 0,
      cost_usd: card.costUsd ?? null,
      active_secs: Math.round(
        (agent.activeMs + (verdict.status === "running" ? (ended?.at ?? Date.now()) - agent.since : 0)) / 1000,
      ),
      tool_calls: activity.toolCalls,
    },
    timeline: {
      registered_at: timestamp(agent.registeredAt),
      turn_started_at: timestamp(activity.turn?.started.at),
      status_since: new Date(ended?.at ?? card.since).toISOString(),
      last_activity_at: new Date(activity.lastAt).toISOString(),
      ended_at: timestamp(ended?.at),
    },
    placement: {
      channel: card.lane,
      cwd: agent.cwd,
      worktree: place.checkout ?? null,
      branch: place.branch ?? null,
      pane: (!ended && reader.paneAddress(agent.pane)) || null,
      pr: null,
    },
    transcript_path: agent.transcript ?? null,
    budget: { cap: null, spent_usd: card.costUsd ?? 0, parked: false, park: null },
  };
}

function subagentJson({ run, agent, status, costUsd }: Subagent, reader: Reader) {
  const ending = run.status === "completed" ? "done" : run.status;
  return {
    id: run.agent,
    type: run.kind,
    task: run.task,
    model: agent?.details.model ?? null,
    status: status === "waiting" ? status : ending,
    started_at: timestamp(run.startedAt),
    ended_at: timestamp(run.endedAt),
    handle: agent ? reader.handleOf(agent) : `@${run.name}`,
    run_id: run.id,
    pane: reader.paneAddress(agent?.pane) ?? null,
    cost_usd: costUsd ?? null,
  };
}

/** Higher is more urgent: by status, and by up to one more point over the first hour of waiting. */
function attentionScore({ status, unread, since, asking }: Card): number {
  const base = { failed: 4, waiting: 4, paused: 2, success: unread ? 1 : 0, running: 0, idle: 0 }[
    asking ? "waiting" : status
  ];
  return base && base + Math.min(1, Math.floor((Date.now() - since) / 36_000) / 100);
}
