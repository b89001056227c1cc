import { formatClock } from "../term/format.ts";
import type { Blocker } from "./gate.ts";
import { type Message, senderName } from "./message.ts";

function timestamp(at: number | undefined): string | undefined {
  return at === undefined ? undefined : new Date(at).toISOString();
}

export type MessageJson = ReturnType<typeof messageJson>;

/** The stable form of a message. What is not set is left out. */
export function messageJson(message: Message, text: string) {
  const { sender, after, write } = message;
  return {
    message_id: message.id,
    kind: message.kind ?? null,
    agent_id: message.agent ?? null,
    sender: {
      origin: sender.origin,
      from: senderName(sender),
      agent_id: sender.origin === "agent" ? sender.id : undefined,
    },
    body: message.body,
    mode: message.mode,
    enter: message.enter,
    gate: message.gate,
    force: message.force,
    status: message.status,
    enqueued_at: new Date(message.enqueuedAt).toISOString(),
    updated_at: new Date(message.updatedAt).toISOString(),
    attempts: message.attempts,
    unconfirmed_sends: message.unconfirmed,
    address: message.address,
    agent_name: message.agentName,
    channel: message.lane,
    text,
    pane_id: message.pane,
    last_attempt_at: timestamp(write?.at),
    last_error: message.error,
    delivered_at: timestamp(message.deliveredAt),
    not_before: timestamp(message.notBefore),
    after: after.length > 0 ? after.map(({ agent, address, met }) => ({ agent_id: agent, address, met })) : undefined,
    auto_compact: message.smartCompact,
  };
}

export function timelineJson({ timeline }: Message) {
  return timeline.map(({ at, reason = null, ...entry }) => ({ ...entry, at: new Date(at).toISOString(), reason }));
}

/** A blocker in words, with what clears it. */
export function explain(blocker: Blocker, id: string, handle: string, zone: string | undefined) {
  const said = (verdict: string, fix?: string) => ({ check: blocker.check, verdict, fix: fix ?? null });
  const steer = `send now: rimz message steer ${id}`;
  const look = `see it: rimz agents focus ${handle}`;
  switch (blocker.check) {
    case "schedule":
      return said(`opens ${formatClock(blocker.until, Date.now(), zone)}`, steer);
    case "after":
      return said(`after ${blocker.address}`, steer);
    case "fifo":
      return said(`behind ${blocker.message}`, `see why: rimz message show ${blocker.message}`);
    case "agent":
      return said(`${handle} is starting`);
    case "gate":
      return said(`${handle} is ${blocker.status}`, steer);
    case "ask":
      return said(`${handle} has an open ask`, `see it: rimz asks show ${handle}; answer it: rimz answer ${handle}`);
    case "pane":
      return said("no live pane", look);
    case "screen":
      return said(`${handle} ${SCREENS[blocker.what]}`, look);
  }
}

const SCREENS = {
  "copy mode": "has its pane in copy mode",
  "no composer": "is not at its prompt: a dialog or a menu is open, or it is still starting",
  "other session": "has another conversation open in its pane",
  draft: "has a half-typed draft in its prompt",
  mixed: "has other text in its prompt beside this message: send or clear it there",
};
