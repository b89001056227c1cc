import type { Agent } from "../fleet/agent.ts";
import type { StopPlan } from "../fleet/control.ts";
import type { TurnRecord } from "../fleet/turns.ts";
import type { Ending } from "../os/errors.ts";

/** One task of one agent, from its launch to its result. Its prompt and answer can be long, and are kept apart. */
export interface Run {
  id: string;
  agent: string;
  name: string;
  kind: string;
  /** A `peer` is an ordinary agent that another launched with a prompt. It is followed only for the report. */
  type: "run" | "subagent" | "peer";
  task: string;
  keep: boolean;
  startedAt: number;
  updatedAt: number;
  deadline?: number | undefined;
  /** The deadline, and a subagent's grace. */
  killAt?: number | undefined;
  /** `attempt` counts the checks that have been started. */
  verify?: { command: string; maxAttempts: number; attempt: number; checking: boolean; exit?: number } | undefined;
  /** The turns up to this one failed their check, and are no part of the answer. */
  afterTurn: number;
  /** That turn ended with something owed. `vital` if the answer is not whole without it. */
  parked?: { turn: number; at: number; vital: boolean } | undefined;

  status: "running" | Ending;
  /**
   * A run that completes is `answered` at once, and `counted` when its cost is in.
   * Any other is `ending` while its screen is saved and its agent is stopped.
   */
  stage: "running" | "ending" | "answered" | "counted" | "closed";
  endedAt?: number | undefined;
  error?: string | undefined;
  tail?: string | undefined;
  /** Its agent has been sent Escape, or is about to be stopped by this plan. */
  interrupted?: boolean;
  stopPlan?: StopPlan;
  /** The sums over its requests to the model, and the last of those. */
  usage?: { input: number; output: number; last: { at: number; input: number; output: number } } | undefined;
  /** Set once its agent has ended. */
  costUsd?: number | undefined;

  /** The agent that launched it, and whether that still has to hear of its end. */
  launcher?: string | undefined;
  report?: { state: "due" } | { state: "queued"; message: string } | { state: "done"; turn?: number | undefined };
}

export type Step =
  | { do: "wait"; until?: number | undefined }
  | { do: "park"; parked: NonNullable<Run["parked"]> }
  | { do: "verify" }
  | { do: "end"; status: Ending; error?: string | undefined };

/** The hold of an agent that has launched work of which it has not heard yet. */
export const REPORT_HOLD = "report";
/** An agent that has not taken its prompt by then is at a dialog, such as a login, that no script will answer. */
const FIRST_PROMPT_MS = 120_000;

export function awaitsReport({ report }: Run): boolean {
  return report !== undefined && report.state !== "done";
}

/** Whether its waiters can be told. With `counted` they want its cost too. */
export function isOver({ stage }: Run, counted = false): boolean {
  return stage === "closed" || stage === "counted" || (stage === "answered" && !counted);
}

export function timedOut({ deadline = 0, startedAt }: Run): Step {
  return { do: "end", status: "timed_out", error: `it had ${formatSpan(deadline - startedAt)}` };
}

/** `8s`, `3m8s`, `1h2m`. */
export function formatSpan(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const [large, small, units] = seconds < 3600 ? [seconds / 60, seconds, "ms"] : [seconds / 3600, seconds / 60, "hm"];
  const rest = Math.floor(small) % 60;
  return `${Math.floor(large)}${units[0]}${rest > 0 ? `${rest}${units[1]}` : ""}`;
}

/** What to do about a run whose agent is at work or has just stopped. `latest` is that agent's newest turn. */
export function nextStep(run: Run, agent: Agent, latest: TurnRecord | undefined, now: number): Step {
  const { killAt = Infinity } = run;
  const failed = (error: string | null | undefined): Step => ({
    do: "end",
    status: "failed",
    error: error ?? undefined,
  });
  // An agent can look busy for a moment while it starts.
  const isFalseStart = latest?.outcome === "interrupted" && agent.firstPrompt === undefined;
  const turn = latest && latest.id > run.afterTurn && !isFalseStart ? latest : undefined;
  const owed = Object.keys(agent.holds ?? {});
  const vital = owed.some((kind) => kind !== "message");

  // By the turn's own time, so that a server which was away judges as one that was there.
  if (turn?.outcome && (turn.endedAt ?? now) <= killAt) {
    if (turn.outcome === "failed" || turn.outcome === "ended") return failed(turn.error);
    if (owed.length === 0 || (agent.ended && !vital)) {
      if (turn.outcome === "interrupted") return { do: "end", status: "canceled", error: "its turn was interrupted" };
      if (run.parked?.turn === turn.id && run.parked.vital)
        return failed(agent.ended?.cause ?? "the result that it waited for will never reach it");
      return run.verify ? { do: "verify" } : { do: "end", status: "completed" };
    }
  }
  if (agent.ended && agent.ended.at <= killAt) return failed(agent.ended.cause);
  if (now >= killAt) return timedOut(run);
  if (agent.verdict.status === "paused") return failed(agent.verdict.error?.label);
  if (turn?.outcome && run.parked?.turn !== turn.id)
    return { do: "park", parked: { turn: turn.id, at: turn.endedAt ?? now, vital } };
  if (turn || run.type === "peer") return { do: "wait", until: run.killAt };
  if (run.afterTurn > 0)
    return owed.length > 0 ? { do: "wait", until: run.killAt } : failed("the failed check could not be sent to it");
  const startBy = run.startedAt + FIRST_PROMPT_MS;
  if (now >= startBy) return failed(`it did not take its prompt within ${formatSpan(FIRST_PROMPT_MS)}`);
  return { do: "wait", until: Math.min(startBy, killAt) };
}

/** Adds a request to the model. One request can be recorded in several rows, which have the same input. */
export function addUsage(usage: Run["usage"], request: { at: number; input: number; output: number }): Run["usage"] {
  if (!usage) return { input: request.input, output: request.output, last: request };
  const { input, output, last } = usage;
  if (request.at < last.at) return usage;
  return request.input === last.input
    ? { input, output: output - last.output + request.output, last: request }
    : { input: input + request.input, output: output + request.output, last: request };
}
