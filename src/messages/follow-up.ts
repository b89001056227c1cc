import type { Input } from "../adapters/composer.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Message, Write } from "./message.ts";

/** What to do about a message that was typed, and that its agent has not acknowledged. */
export type FollowUp =
  | { step: "wait"; mixed?: boolean }
  | { step: "enter" }
  | { step: "accept" }
  | { step: "requeue"; reason: string; unconfirmed?: boolean }
  | { step: "close"; status: "delivered" | "timed_out" | "abandoned" | "errored"; reason: string };

/** What its agent's input box holds. Undefined where that cannot be seen. */
export type Sight = { input: Input; isOurs: boolean } | undefined;

const RECEIPT_MS = 30_000;
const COMMAND_RECEIPT_MS = 180_000;
const LATE_RECEIPT_MS = 10_000;
const REST_MS = 5000;
const MAX_ATTEMPTS = 5;

/**
 * The one rule for all that can cut a delivery short: a crash of ours, a dialog over the box, a lost Enter.
 * Enter is pressed only on our own text. A text is typed again only if it never was, or if the agent has taken no
 * prompt at all since, and then only once. `isDeaf` tells whether its receipt may have been lost.
 */
export function followUp(message: Message, agent: Agent, sight: Sight, now: number, isDeaf: () => boolean): FollowUp {
  const write = message.write as Write;
  if (write.recordedAt !== undefined) return { step: "accept" };
  if (message.enter && sight?.isOurs) {
    if (write.enters < MAX_ATTEMPTS) return { step: "enter" };
    return { step: "close", status: "errored", reason: "the agent would not take it: see its pane" };
  }
  if (!write.pasted && sight) {
    if (sight.isOurs) return { step: "close", status: "timed_out", reason: "it was typed and left unsubmitted" };
    return retry(message, "it had not been typed");
  }
  if (message.status === "claimed") {
    if (write.goneAt === undefined) return { step: "wait", mixed: sight !== undefined };
    // A dialog swallowed it or the user cleared it, unless they submitted it and its receipt is late.
    if (now < write.goneAt + LATE_RECEIPT_MS) return { step: "wait" };
    return retry(message, "it left the input box before Enter was pressed");
  }

  const since = write.enteredAt ?? write.at;
  if (message.body === "command" && (agent.sessionChangedAt ?? 0) >= since)
    return { step: "close", status: "delivered", reason: "the conversation changed" };
  if (message.body === "command" || !message.enter) {
    const isLate = now > since + COMMAND_RECEIPT_MS && agent.activity.compactingSince === undefined;
    return isLate ? { step: "close", status: "timed_out", reason: "it was never acknowledged" } : { step: "wait" };
  }

  // A working agent may hold a prompt back until its tool has ended.
  const isBusy = agent.verdict.status === "running" || agent.verdict.status === "waiting";
  if (isBusy || !sight || now < Math.max(since + RECEIPT_MS, agent.since + REST_MS)) return { step: "wait" };
  const tookNothing = (agent.reported || agent.activity.level) && (agent.activity.turn?.started.at ?? 0) < write.at;
  if (tookNothing && message.unconfirmed === 0 && !isDeaf())
    return { step: "requeue", reason: "the agent's own record shows no prompt since it was typed", unconfirmed: true };
  return { step: "close", status: "timed_out", reason: "it was typed, but never acknowledged" };
}

function retry({ attempts }: Message, reason: string): FollowUp {
  if (attempts < MAX_ATTEMPTS) return { step: "requeue", reason };
  return { step: "close", status: "abandoned", reason: `typing it failed ${MAX_ATTEMPTS} times` };
}
