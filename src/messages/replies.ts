import type { Fleet } from "../fleet/fleet.ts";
import type { Ending } from "../os/errors.ts";
import { pidExists } from "../os/process.ts";
import { isOpen, type Message } from "./message.ts";
import type { Queue } from "./queue.ts";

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

/**
 * The older wait that keeps this message's reply from ever coming: its recipient waits, maybe through others, for its
 * sender, who is held in its own turn by this very wait.
 */
export function deadlockOf(message: Message, queue: Queue, fleet: Fleet): Message | undefined {
  const waits = queue.awaited().filter(({ wait, sender, order }) => {
    if (sender.origin !== "agent" || !wait || order > message.order) return false;
    return Date.now() < (wait.deadline ?? Infinity) && (wait.pid === undefined || pidExists(wait.pid));
  });
  const { sender } = message;
  if (sender.origin !== "agent" || !waits.some(({ id }) => id === message.id)) return undefined;
  const reached = new Set([message.agent]);
  for (const agent of reached) {
    for (const wait of waits) {
      if (wait.sender.origin !== "agent" || wait.sender.id !== agent || replyTo(wait, fleet)) continue;
      if (wait.agent === sender.id) return wait;
      reached.add(wait.agent);
    }
  }
  return undefined;
}
