import { UserError } from "../os/errors.ts";

export const STATUSES = [
  "queued",
  "claimed",
  "sent",
  "delivered",
  "timed_out",
  "abandoned",
  "errored",
  "canceled",
  "archived",
] as const;
export type MessageStatus = (typeof STATUSES)[number];

export const MAX_MESSAGE_BYTES = 1 << 20;

export function tooLong(limit = `${MAX_MESSAGE_BYTES} bytes`): UserError {
  return new UserError("failed", `the message is over the limit of ${limit}`, {
    fix: "save it in a file, and send the agent that file's path",
  });
}

/** `from` is the sender as the header names it. */
export type Sender =
  | { origin: "human" }
  | { origin: "agent"; id: string; from: string; lane: string }
  /** RimZ itself. `type` is the header's, such as `SUBAGENT_REPORT`. */
  | { origin: "harness"; type: string };

/** When and how a message is to go. */
export interface Terms {
  /** `park` waits for the agent to be free, `steer` types into its turn, and `interrupt` ends that turn first. */
  mode: "park" | "steer" | "interrupt";
  gate: "done" | "any";
  /** Dismiss an open ask. */
  force: boolean;
  enter: boolean;
  notBefore?: number | undefined;
  /** Its slot in a fan-out. */
  pacedUntil?: number | undefined;
  after: { agent: string; address: string; met: boolean }[];
  smartCompact?: string | undefined;
}

/** One attempt to put a message into its agent's input box. Each field is stored before what it names is done. */
export interface Write {
  /** The first message of the paste. */
  batch: string;
  at: number;
  /** The exception: set once the paste has gone out. */
  pasted: boolean;
  enters: number;
  enteredAt?: number | undefined;
  /** When the box was first seen without it. Whatever is there after that is the user's. */
  goneAt?: number | undefined;
  /** When the agent's own transcript showed it. */
  recordedAt?: number | undefined;
}

/** A message's record. Its text can be long, so that is kept apart: see `Queue.textOf`. */
export interface Message extends Terms {
  id: string;
  /** Its place in the queue. */
  order: number;
  /** Absent where the address matched nobody. */
  agent?: string | undefined;
  kind?: string | undefined;
  agentName?: string | undefined;
  address: string;
  lane: string;
  sender: Sender;
  header: boolean;
  body: "prompt" | "command";
  /** Set while its sender waits for the reply. `turn` is the turn of a sender that is an agent. */
  wait?: { turn?: number | undefined; pid?: number | undefined; deadline?: number | undefined } | undefined;
  /** The command that was put ahead of it by smart compaction. */
  compaction?: string | undefined;
  /** What Escape was pressed for: an ask's id or a turn's. It is pressed once for each. */
  escaped?: string | undefined;

  status: MessageStatus;
  enqueuedAt: number;
  updatedAt: number;
  deliveredAt?: number | undefined;
  /** The turn that it started or joined. */
  turn?: number | undefined;
  pane?: string | undefined;
  write?: Write | undefined;
  attempts: number;
  /** Writes that reached the pane, and that the agent never took. */
  unconfirmed: number;
  error?: string | undefined;
  timeline: { method: string; at: number; attempts: number; reason?: string | undefined }[];
}

export function isOpen({ status }: Pick<Message, "status">): boolean {
  return status === "queued" || status === "claimed" || status === "sent";
}

export function isTyped({ status }: Pick<Message, "status">): boolean {
  return status === "claimed" || status === "sent";
}

export function isSystem({ sender, header }: Pick<Message, "sender" | "header">): boolean {
  return sender.origin === "harness" || !header;
}

export function senderName(sender: Sender): string {
  return sender.origin === "agent" ? sender.from : sender.origin === "human" ? "@user" : "@rimz";
}
