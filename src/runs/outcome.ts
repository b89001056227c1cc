import type { Agent } from "../fleet/agent.ts";
import { hasFinished } from "../messages/gate.ts";
import type { Ending } from "../os/errors.ts";
import { plainLine } from "../term/sanitize.ts";
import { type RunJson, runJson } from "./json.ts";
import type { Parts } from "./parts.ts";
import { isOver, REPORT_HOLD, type Run } from "./run.ts";

/** What a wait is for: an agent's run, or else the turn that it is in. */
export interface Target {
  agent: string;
  isRun: boolean;
}

export interface Outcome {
  agent: string;
  name: string;
  status: Ending;
  at: number;
  answer: string | null;
  error: string | null;
  cost: number | null;
  transcript: string | null;
  run?: RunJson;
}

const MAX_ASK_LENGTH = 200;
const TURN_ENDINGS = { completed: "completed", interrupted: "canceled", failed: "failed", ended: "failed" } as const;

/** Undefined while the target goes on. With `counted`, also until its cost is known. */
export function outcomeOf(parts: Parts, target: Target, counted: boolean): Outcome | undefined {
  const { fleet, runs, queue } = parts;
  const agent = fleet.record(target.agent) as Agent;
  const { id, name = agent.petName, details, transcript = null, ended } = agent;
  const known = { agent: id, name, cost: details.costUsd ?? null, transcript };
  const run = target.isRun ? runs.of(id) : undefined;
  if (run) {
    if (run.status === "running" || !isOver(run, counted)) return undefined;
    const json = runJson(parts, run);
    return {
      ...known,
      status: run.status,
      at: run.endedAt ?? 0,
      answer: json.last_message,
      error: json.error,
      run: json,
    };
  }
  // An agent that is owed a report will take another turn by itself.
  const isAtRest = !agent.holds?.[REPORT_HOLD] && hasFinished(agent, queue.openFor(id), "any", Date.now());
  const turn = ended || isAtRest ? fleet.turns.latest(id) : undefined;
  if (!turn?.outcome) return ended && { ...known, status: "failed", at: ended.at, answer: null, error: ended.cause };
  const error = turn.outcome === "interrupted" ? "its turn was interrupted" : turn.error;
  return { ...known, status: TURN_ENDINGS[turn.outcome], at: turn.endedAt ?? 0, answer: turn.reply, error };
}

/** Why a target will not end until a person acts. */
export function blockerOf({ verdict, activity, launch, holds }: Agent, run: Run | undefined): string | undefined {
  if (run && run.status !== "running") return undefined;
  const { status, ask, error } = verdict;
  if (status === "waiting") {
    const wanted = { question: "an answer", permission: "a permission", plan: "its plan's approval" };
    return `waits for ${wanted[ask?.kind ?? "question"]}: ${plainLine(ask?.text.slice(0, MAX_ASK_LENGTH) ?? "")}`;
  }
  if (status === "paused" && !run) return `is paused: ${error?.label}`;
  return !activity.turn && !launch?.prompted && !holds?.message ? "has not been given a prompt yet" : undefined;
}
