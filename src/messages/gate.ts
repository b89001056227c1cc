import type { Agent } from "../fleet/agent.ts";
import { isBetweenTurns } from "../fleet/status.ts";
import { type Message, senderName } from "./message.ts";

/** Why a message cannot be typed yet. */
export type Blocker =
  | { check: "schedule"; until: number }
  | { check: "after"; address: string }
  | { check: "fifo"; message: string }
  | { check: "agent"; until?: number }
  | { check: "gate"; status: string; until?: number }
  | { check: "ask" }
  | { check: "pane" }
  | { check: "screen"; what: "copy mode" | "no composer" | "other session" | "draft" | "mixed" };

export const CHECKS = ["schedule", "after", "fifo", "agent", "gate", "ask", "pane", "screen"] as const;

const COMPACTION_MS = 90_000;
const START_MS = 3000;
const FIRST_PROMPT_MS = 20_000;
/** How long a typed message holds up those that do not wait for its receipt. */
const HEAD_START_MS = 2500;
const MAX_BATCH = 50;

function ownBlocker({ notBefore = 0, pacedUntil = 0, after }: Message, now: number): Blocker | undefined {
  const until = Math.max(notBefore, pacedUntil);
  if (now < until) return { check: "schedule", until };
  const unmet = after.find(({ met }) => !met);
  return unmet && { check: "after", address: unmet.address };
}

/** The queued messages whose time has come, in the order in which they go: those that do not park come first. */
export function readyMessages(open: readonly Message[], now: number): Message[] {
  const ready = open.filter((message) => message.status === "queued" && !ownBlocker(message, now));
  return [...ready.filter(({ mode }) => mode !== "park"), ...ready.filter(({ mode }) => mode === "park")];
}

/** Whether a message that has been typed keeps the next one back. */
function holdsUp(typed: Message, next: Message, now: number): boolean {
  if (typed.status !== "sent") return typed.status === "claimed";
  const awaitsReceipt = typed.body === "prompt" && typed.enter && next.mode === "park";
  return awaitsReceipt || now < (typed.write?.enteredAt ?? typed.updatedAt) + HEAD_START_MS;
}

function startBlocker({ launch, activity, reported, registeredAt }: Agent, now: number): Blocker | undefined {
  const awaitsPrompt = launch?.prompted && !activity.turn;
  const until = registeredAt + (awaitsPrompt ? FIRST_PROMPT_MS : reported || activity.level ? 0 : START_MS);
  return now < until ? { check: "agent", until } : undefined;
}

/** Whether an agent is free for a parked message. */
export function gateBlocker(agent: Agent, gate: Message["gate"], now: number): Blocker | undefined {
  const { status } = agent.verdict;
  const until = (agent.activity.compactingSince ?? -Infinity) + COMPACTION_MS;
  if (now < until) return { check: "gate", status: "compacting", until };
  const isFree = status === "idle" || status === "success" || (status === "failed" && gate === "any");
  return isFree || isBetweenTurns(agent) ? undefined : { check: "gate", status };
}

/** `--force` dismisses an ask. That denies a permission or a plan, which is not for another agent to do. */
export function mayDismiss(
  { force, sender }: Pick<Message, "force" | "sender">,
  { verdict, activity }: Agent,
): boolean {
  const isOnlyAsking = [verdict.ask, ...activity.asks].every((ask) => ask?.questions !== undefined);
  return force && (sender.origin !== "agent" || isOnlyAsking);
}

/** The first check that a queued message fails, of those that need no look at the pane. */
export function blockerOf(message: Message, open: readonly Message[], agent: Agent, now: number): Blocker | undefined {
  const own = ownBlocker(message, now);
  if (own) return own;
  const ahead = open.find((typed) => holdsUp(typed, message, now)) ?? readyMessages(open, now)[0];
  if (ahead && ahead.id !== message.id) return { check: "fifo", message: ahead.id };
  const starting = startBlocker(agent, now);
  if (starting) return starting;
  if (agent.verdict.status === "waiting") return mayDismiss(message, agent) ? undefined : { check: "ask" };
  return message.mode === "park" ? gateBlocker(agent, message.gate, now) : undefined;
}

/** The ready messages that go in one paste with the first. One that is waited for goes alone, to get its own reply. */
export function batchOf([first, ...others]: readonly Message[], agent: Agent, now: number): Message[] {
  if (!first) return [];
  const mingles = ({ body, enter, wait, header, sender, mode }: Message): boolean =>
    body === "prompt" && enter && header && !wait && mode === "park" && senderName(sender) !== "@rimz";
  const laneOf = ({ sender }: Message): string | undefined => (sender.origin === "agent" ? sender.lane : undefined);
  const joins = (next: Message): boolean =>
    mingles(first) &&
    mingles(next) &&
    next.force === first.force &&
    laneOf(next) === laneOf(first) &&
    next.smartCompact === first.smartCompact &&
    !gateBlocker(agent, next.gate, now);
  const end = others.findIndex((next, at) => !joins(next) || at + 1 >= MAX_BATCH);
  return [first, ...others.slice(0, end < 0 ? undefined : end)];
}

/** Whether an agent that a message is `--after` has finished: it is free, and has nothing due in its own queue. */
export function hasFinished(agent: Agent, open: readonly Message[], gate: Message["gate"], now: number): boolean {
  const isDue = (message: Message): boolean =>
    message.status === "queued"
      ? !ownBlocker({ ...message, pacedUntil: 0 }, now) &&
        (message.mode !== "park" || !gateBlocker(agent, message.gate, now))
      : message.body === "prompt";
  return !startBlocker(agent, now) && !gateBlocker(agent, gate, now) && !open.some(isDue);
}
