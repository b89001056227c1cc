import type { AgentEvent, Ask, Level, Source, TurnError } from "../adapters/events.ts";
import { type Child, endChildren, nextChildren } from "./children.ts";
import { type Entry, entryOf, withEntry, withTold, withWorked } from "./ledger.ts";

/** Which source said what, and when. */
export interface Evidence {
  source: Source;
  cause: string;
  at: number;
}

export type Outcome = Evidence &
  (
    | { kind: "done"; background: string[]; final?: boolean | undefined }
    | { kind: "failed"; error: TurnError }
    | { kind: "interrupted" }
  );

export interface Turn {
  started: Evidence;
  edited: boolean;
  /** Its prompt was submitted into the turn before, and may still wait behind that. */
  steered?: boolean | undefined;
  outcome?: Outcome | undefined;
  replied?: Evidence | undefined;
}

export interface OpenAsk extends Ask {
  asked: Evidence;
  call?: string | undefined;
  child?: string | undefined;
  afterTurn?: boolean | undefined;
}

/** All that is known of what an agent does. Its status is not in here: `judge` derives that. */
export interface Activity {
  level?: (Evidence & { value: Level; reason?: string | undefined }) | undefined;
  /** When the level last said that the agent's own turn was over. */
  rested?: (Evidence & { fromWork: boolean }) | undefined;
  /** When we launched it, until it gives any sign of life. */
  startingSince?: number | undefined;
  turn?: Turn | undefined;
  asks: OpenAsk[];
  ledger: Entry[];
  /** The end of the last thing that it said, which is the context of an ask. */
  said?: { text: string; at: number } | undefined;
  children: Child[];
  /** Tasks that were handed out, for children that have not started yet. */
  delegated: string[];
  compactingSince?: number | undefined;
  compactions: number;
  toolCalls: Record<string, number>;
  /** The newest tool call, its children's included, until it ends. It may be about to open a dialog. */
  lastCall?: { call: string; at: number } | undefined;
  /** The current run of identical calls. */
  repeat?: { tool: string; call: string; count: number; at: number } | undefined;
  lastAt: number;
}

const SAME_START_MS = 1000;
const MAX_ASKS = 16;
/** Of the text that cards get. */
const MAX_ASK_LENGTH = 64 << 10;
const MAX_SAID_LENGTH = 4000;

export function askId(agent: string, { asked, call, child }: OpenAsk): string {
  return `ask_${Bun.hash(`${agent} ${asked.at} ${call} ${child}`).toString(16).padStart(16, "0")}`;
}

export function newActivity(at: number): Activity {
  return { asks: [], ledger: [], children: [], delegated: [], compactions: 0, toolCalls: {}, lastAt: at };
}

/** Events race and repeat, so each is weighed by its own time and not by the order of arrival. */
export function nextActivity(current: Activity, event: AgentEvent): Activity {
  if (event.type === "described") return current;
  if (current.startingSince !== undefined && !(event.type === "level" && !event.level))
    return nextActivity({ ...current, startingSince: undefined }, event);
  const activity = { ...current, ...nextChildren(current, event), lastAt: Math.max(current.lastAt, event.at) };
  // A child whose start is heard of only after a rest that covers it is over.
  if (current.level?.value === "rest") activity.children = endChildren(activity.children, current.level.at, () => true);
  const evidence = (cause: string): Evidence => ({ source: event.source, cause, at: event.at });
  switch (event.type) {
    case "turn_started":
      return startTurn(activity, evidence("a prompt was submitted"));
    case "tool_started":
      activity.lastCall = { call: event.call, at: event.at };
      return event.child ? activity : startTool(activity, event, evidence(`${event.tool} started`));
    case "tool_ended":
      if (activity.lastCall?.call === event.call) activity.lastCall = undefined;
      return dropAsks(activity, event.at, (ask) => ask.call === event.call && ask.child === event.child);
    case "asked":
      if (!event.afterTurn) activity.lastCall = { call: event.call ?? "", at: event.at };
      return openAsk(activity, event, evidence(`asked for a ${event.ask.kind === "question" ? "reply" : "decision"}`));
    case "turn_ended":
      // A turn that runs to its end leaves none of its calls unanswered.
      activity.ledger = withTold(activity.ledger, ({ at, call, child }) => at <= event.at && !!call && !child);
      return endTurn(activity, {
        kind: "done",
        background: event.background ?? [],
        final: event.final,
        ...evidence("the turn ended"),
      });
    case "turn_failed":
      return endTurn(activity, { kind: "failed", error: event.error, ...evidence("the turn failed") });
    case "turn_interrupted":
      return endTurn(activity, { kind: "interrupted", ...evidence("the turn was interrupted") });
    case "replied":
      return noteReply(activity, evidence("the final reply was recorded"));
    case "compaction_started":
      return { ...activity, compactingSince: event.at };
    case "compaction_ended":
      return { ...activity, compactingSince: undefined, compactions: activity.compactions + 1 };
    case "child_ended":
      return dropAsks(activity, event.at, (ask) => ask.child === event.child);
    case "dismissed":
      return dropAsks(activity, event.at, (ask) => ask.afterTurn === true);
    case "answered":
      return {
        ...activity,
        ledger: withTold(activity.ledger, ({ call, child }) => call === event.call && child === event.child),
      };
    case "said":
      return { ...activity, said: { text: event.text.slice(-MAX_SAID_LENGTH), at: event.at } };
    case "prompt_recorded":
    case "child_started":
    case "child_described":
    case "delegated":
      return activity;
    case "level":
      return event.level
        ? setLevel(activity, event.level, event.reason, evidence(levelCause(event)))
        : { ...activity, level: undefined };
  }
}

function levelCause({ level, reason }: { level: Level | undefined; reason?: string }): string {
  return `says ${level === "rest" ? "at rest" : level}${reason ? ` (${reason})` : ""}`;
}

function startTurn(activity: Activity, started: Evidence): Activity {
  const { turn } = activity;
  if (turn && started.at < Math.max(turn.started.at, turn.outcome?.at ?? 0)) return activity;
  // A message can be queued beneath an open dialog.
  const asks = activity.level?.value === "waiting" ? activity : dropAsks(activity, started.at, (ask) => !ask.child);
  const replied = turn?.replied && turn.replied.at >= started.at ? turn.replied : undefined;
  const isUnfinished = turn && !turn.outcome && (activity.rested?.at ?? 0) < turn.started.at;
  // The level can tell of a turn just before its prompt does.
  const steered = isUnfinished && (turn.started.source === "hook" || started.at - turn.started.at > SAME_START_MS);
  return { ...asks, turn: { started, edited: false, replied, steered }, repeat: undefined };
}

function startTool(
  activity: Activity,
  { tool, call, edits }: AgentEvent & { type: "tool_started" },
  seen: Evidence,
): Activity {
  // The start of its turn was lost, or a Stop hook of the user's sent the agent back to work.
  const next = !activity.turn || activity.turn.outcome ? startTurn(activity, seen) : activity;
  const calls = Object.hasOwn(next.toolCalls, tool) ? (next.toolCalls[tool] as number) : 0;
  return {
    ...next,
    turn: next.turn && edits ? { ...next.turn, edited: true } : next.turn,
    toolCalls: { ...next.toolCalls, [tool]: calls + 1 },
    repeat: { tool, call, count: next.repeat?.call === call ? next.repeat.count + 1 : 1, at: seen.at },
  };
}

function openAsk(activity: Activity, event: AgentEvent & { type: "asked" }, asked: Evidence): Activity {
  const { turn } = activity;
  const { call, child, afterTurn } = event;
  const over = Math.max(turn?.started.at ?? 0, afterTurn ? 0 : (turn?.outcome?.at ?? 0));
  if ((!child && asked.at < over) || (afterTurn && !turn)) return activity;
  // A transcript is read again after a restart.
  if (event.source === "transcript" && entryOf(activity.ledger, { asked, call, child })) return activity;
  const { text, whole = text.length > MAX_ASK_LENGTH ? text : undefined } = event.ask;
  const ask = { ...event.ask, text: text.slice(0, MAX_ASK_LENGTH), whole, asked, call, child, afterTurn };
  const others = activity.asks.filter((other) => other.call !== call || other.child !== child);
  return { ...activity, asks: [...others, ask].slice(-MAX_ASKS), ledger: withEntry(activity.ledger, event) };
}

function dropAsks(activity: Activity, until: number, matches: (ask: OpenAsk) => boolean): Activity {
  return { ...activity, asks: activity.asks.filter((ask) => ask.asked.at > until || !matches(ask)) };
}

function endTurn(activity: Activity, outcome: Outcome): Activity {
  const { turn } = activity;
  // A resumed session's record is full of turns that are long over.
  if (turn ? outcome.at < Math.max(turn.started.at, turn.outcome?.at ?? 0) : outcome.source === "transcript")
    return activity;
  const ended = dropAsks(activity, outcome.at, (ask) => !ask.child && !(ask.afterTurn && outcome.kind === "done"));
  return { ...ended, turn: { started: outcome, edited: false, ...turn, outcome }, compactingSince: undefined };
}

function noteReply(activity: Activity, replied: Evidence): Activity {
  const { turn } = activity;
  if (!turn || replied.at < turn.started.at) return activity;
  const recovered = turn.outcome?.kind === "failed" && turn.outcome.at < replied.at;
  return { ...activity, turn: { ...turn, replied, outcome: recovered ? undefined : turn.outcome } };
}

function setLevel(current: Activity, value: Level, reason: string | undefined, seen: Evidence): Activity {
  if (current.level && seen.at < current.level.at) return current;
  let activity: Activity = { ...current, level: { ...seen, value, reason } };
  if (current.level?.value === "waiting" && value !== "waiting")
    activity = dropAsks(activity, seen.at, (ask) => !ask.afterTurn);
  if (value === "busy") {
    if (current.level?.value === "waiting") activity.ledger = withWorked(activity.ledger, seen.at);
    // Only after a rest: a title seen late still says busy of the turn that has just ended.
    const fresh = !current.turn || (current.rested && current.rested.at >= current.turn.started.at);
    return fresh ? startTurn(activity, seen) : activity;
  }
  if (value !== "ready" && value !== "rest") return activity;
  const children = value === "rest" ? endChildren(activity.children, seen.at, () => true) : activity.children;
  const compactingSince = (activity.compactingSince ?? 0) > seen.at ? activity.compactingSince : undefined;
  return { ...activity, rested: { ...seen, fromWork: current.level?.value === "busy" }, children, compactingSince };
}
