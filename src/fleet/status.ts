import type { TurnError } from "../adapters/events.ts";
import type { Activity, Evidence, OpenAsk, Outcome, Turn } from "./activity.ts";
import { isWorking } from "./children.ts";

export type Status = "idle" | "running" | "waiting" | "success" | "failed" | "paused";
type Phase = "thinking" | "acting" | "compacting" | "delegating";

export interface Verdict {
  status: Status;
  /** Absent while nothing has happened yet. */
  evidence?: Evidence | undefined;
  phase?: Phase;
  ask?: OpenAsk;
  error?: TurnError;
  /** Its turn is over, but it is not shown as done until it is sure that no other follows at once. */
  settling?: boolean;
  /** When the verdict changes by the clock alone, unless an event comes first. */
  until?: number;
}

/** How long an agent's level may lag behind its prompt hook. */
const LEVEL_LAG_MS = 2000;
/** Claude rests for a moment between the end of background work and the turn which that wakes. */
const WAKE_MS = 1000;
/** Both agents rest for a moment before a queued message, and Claude rests just before it reports a failure. */
const SETTLE_MS = 250;
/** A start takes under a second, and a few on a busy machine. */
const START_MS = 6000;

/**
 * Ranks the sources. Where an agent has a level, that decides between working, waiting and at rest, because hooks
 * miss Esc, a denial and an approval. Hooks then say what is asked, and how the turn ended.
 */
export function judge(activity: Activity, now: number): Verdict {
  const { level, turn, asks } = activity;
  if (activity.startingSince !== undefined) return starting(activity.startingSince + START_MS, now);
  const dialogs = asks.filter((ask) => !ask.afterTurn);
  const ask = dialogs.at(-1);
  const open = turn !== undefined && !turn.outcome && !hasRested(activity, turn);

  if (level?.value === "waiting" || (level?.value === "dialog" && open)) {
    return {
      status: "waiting",
      evidence: level,
      ask: ask ?? { kind: "question", text: level.reason ?? "", asked: level },
    };
  }
  if (!level && ask) return { status: "waiting", evidence: ask.asked, ask };
  if (level?.value === "busy") return running(activity, open && turn.started.at >= level.at ? turn.started : level);
  if (!level && activity.compactingSince !== undefined) {
    return running(activity, { source: "hook", cause: "compaction started", at: activity.compactingSince });
  }
  if (open && !level) return running(activity, turn.started);
  if (open && now < turn.started.at + LEVEL_LAG_MS)
    return { ...running(activity, turn.started), until: turn.started.at + LEVEL_LAG_MS };

  const plan = asks.find((ask) => ask.afterTurn);
  if (plan) return { status: "waiting", evidence: plan.asked, ask: plan };
  if (turn?.outcome?.kind === "failed") return ended(turn.outcome);
  return delegating(activity, now) ?? settling(activity, now) ?? atRest(activity);
}

/**
 * Whether an agent that is still shown as working has ended its own turn, and would take a prompt as a new one.
 * It may be settling, or have left a command running, which may be a server that never ends.
 */
export function isBetweenTurns({ verdict, activity }: { verdict: Verdict; activity: Activity }): boolean {
  return (
    (verdict.settling === true && activity.turn?.outcome?.kind === "done" && !activity.turn.steered) ||
    leftOnlyCommands({ verdict, activity })
  );
}

export function leftOnlyCommands({ verdict, activity }: { verdict: Verdict; activity: Activity }): boolean {
  const { turn, children, compactingSince } = activity;
  if (verdict.status !== "running" || turn?.outcome?.kind !== "done" || compactingSince !== undefined) return false;
  const { background } = turn.outcome;
  return background.length > 0 && !children.some((child) => isWorking(child) || background.includes(child.id));
}

/** Nothing reports the dialogs that come before a session: a login, folder trust, a review of hooks. */
function starting(until: number, now: number): Verdict {
  if (now < until) return { status: "idle", until };
  const evidence: Evidence = { source: "clock", cause: "it has reported nothing since its launch", at: until };
  const text = "It has not started: see its pane";
  return { status: "waiting", evidence, ask: { kind: "question", text, asked: evidence } };
}

function settling(activity: Activity, now: number): Verdict | undefined {
  const { rested, turn } = activity;
  if (!rested?.fromWork || !turn || turn.outcome?.kind === "interrupted") return undefined;
  if (turn.outcome?.kind === "done" && turn.outcome.final && !turn.steered) return undefined;
  const until = rested.at + SETTLE_MS;
  return now < until ? { ...running(activity, turn.started), settling: true, until } : undefined;
}

function hasRested({ rested }: Activity, turn: Turn): boolean {
  return rested !== undefined && rested.at >= turn.started.at;
}

function running({ turn, compactingSince, children }: Activity, evidence: Evidence): Verdict {
  const delegated = turn?.outcome?.kind === "done" && turn.outcome.background.length > 0;
  const own = turn?.edited ? "acting" : "thinking";
  const phase =
    compactingSince !== undefined ? "compacting" : delegated || children.some(isWorking) ? "delegating" : own;
  return { status: "running", evidence, phase };
}

/** The agent's own turn is over, but work that it handed out is not. */
function delegating({ children, turn, level, rested }: Activity, now: number): Verdict | undefined {
  const busy = (cause: string, at: number): Verdict => ({
    status: "running",
    phase: "delegating",
    evidence: { source: "hook", cause, at },
  });
  const child = children.find(isWorking);
  if (child) return busy("a subagent is working", child.startedAt);
  const outcome = turn?.outcome;
  if (outcome?.kind !== "done" || outcome.background.length === 0) return undefined;
  const endOf = (id: string): number => children.find((child) => child.id === id)?.endedAt ?? Infinity;
  const over = level ? Math.max(rested?.at ?? 0, outcome.at) : Math.max(...outcome.background.map(endOf));
  if (now >= over + WAKE_MS) return undefined;
  return { ...busy("the turn left work running", outcome.at), until: over === Infinity ? undefined : over + WAKE_MS };
}

function atRest({ turn, level, rested }: Activity): Verdict {
  if (turn?.outcome) return ended(turn.outcome);
  if (turn?.replied) return { status: "success", evidence: turn.replied };
  return { status: "idle", evidence: rested ?? level };
}

function ended(outcome: Outcome): Verdict {
  const evidence = { source: outcome.source, cause: outcome.cause, at: outcome.at };
  if (outcome.kind !== "failed") return { status: outcome.kind === "done" ? "success" : "idle", evidence };
  return { status: outcome.error.class === "error" ? "failed" : "paused", evidence, error: outcome.error };
}
