import * as v from "valibot";
import { adapterFor } from "../adapters/registry.ts";
import { readThreshold } from "../config/kinds.ts";
import type { Agent } from "../fleet/agent.ts";
import { UserError } from "../os/errors.ts";
import { envelope, fingerprint, isCommand } from "./envelope.ts";
import { MAX_MESSAGE_BYTES, type Message, tooLong } from "./message.ts";

const text = v.optional(v.string());
const flag = v.optional(v.boolean());

/** What `edit` and `requeue` can change. Null takes a schedule or a threshold away. */
export const Changes = v.object({
  text,
  gate: v.optional(v.picklist(["done", "any"])),
  schedule: v.nullish(v.string()),
  force: flag,
  enter: flag,
  smartCompact: v.nullish(v.string()),
});
export type Changes = v.InferOutput<typeof Changes>;

export const SendRequest = v.object({
  ...Changes.entries,
  target: v.string(),
  text: v.string(),
  mode: v.picklist(["park", "steer", "interrupt"]),
  after: v.array(v.string()),
  header: v.boolean(),
  all: v.boolean(),
  create: v.boolean(),
  /** A lane that a flag named. */
  lane: text,
  /** The caller's own time zone, for where none is configured. */
  zone: text,
  wait: v.optional(v.object({ ms: v.optional(v.number()) })),
});
export type SendRequest = v.InferOutput<typeof SendRequest>;

/** Refuses a text that cannot go, and says whether it is a prompt or one of the agent's own commands. */
export function bodyOf(text: string, from: Pick<Message, "sender" | "header">, to: Agent | undefined): Message["body"] {
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES) throw tooLong();
  if (fingerprint(text.slice(0, 4096)) === "" && fingerprint(text) === "")
    throw new UserError("usage", "the message is empty", { fix: "give its text as an argument, --stdin or --file" });
  const adapter = adapterFor(to?.kind ?? "");
  const { maxLength = Infinity } = adapter?.composer ?? {};
  // A text can grow to nine times its length as its unseen characters are spelt out.
  if (text.length * 9 > maxLength && envelope({ ...from, body: "prompt" }, text).length >= maxLength)
    throw tooLong(`${maxLength} characters, header included, that ${adapter?.name} takes`);
  if (from.header || !isCommand(text)) return "prompt";
  if (from.sender.origin !== "agent") return "command";
  throw new UserError("failed", "only the user can send a slash command", {
    fix: "leave --no-from out, to send it as text",
  });
}

export function checkedThreshold(threshold: string | null | undefined): string | undefined {
  if (typeof threshold !== "string" || readThreshold(threshold)) return threshold ?? undefined;
  throw new UserError("usage", `'${threshold}' is no threshold for compaction`, {
    fix: "give tokens such as 180k or 1m, a share up to 100% such as 70%, or off",
  });
}
