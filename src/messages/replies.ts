import type { Fleet } from "../fleet/fleet.ts";
import type { Ending } from "../os/errors.ts";
import { isOpen, type Message } from "./message.ts";

export interface Reply {
  status: Ending;
  reply: string | null;
  message_id: string;
  error?: string;
}

const STANDING: Partial<Record<Message["status"], string>> = {
  queued: "its message is still queued",
  claimed: "its message is being typed",
  sent: "its message is typed, and not yet acknowledged",
  delivered: "it is still working on the message",
};

/** How the turn that a message started ended. Undefined until it has. */
export function replyTo({ id, status, turn, error }: Message, { turns }: Fleet): Reply | undefined {
  if (isOpen({ status })) return undefined;
  const ended = status === "delivered" && turn !== undefined ? turns.get(turn) : undefined;
  const none = { reply: ended?.reply ?? null, message_id: id };
  if (!ended) return { status: status === "canceled" ? status : "failed", ...none, error: error ?? `it is ${status}` };
  if (ended.outcome === null) return undefined;
  if (ended.outcome === "completed") return { status: "completed", ...none };
  if (ended.outcome === "interrupted") return { status: "canceled", ...none, error: "its turn was interrupted" };
  return { status: "failed", ...none, error: ended.error ?? "its turn failed" };
}

export function timedOut({ id, status }: Message): Reply {
  return { status: "timed_out", reply: null, message_id: id, error: STANDING[status] ?? status };
}
