import * as v from "valibot";
import type { Adapter } from "../adapter.ts";
import type { Fact } from "../events.ts";
import { lenient, text } from "../payload.ts";
import { readError, Usage } from "./reports.ts";

const Row = v.object({
  type: v.literal("assistant"),
  timestamp: v.string(),
  isSidechain: v.optional(v.literal(false)),
  isApiErrorMessage: lenient(v.boolean()),
  error: text,
  message: v.object({ stop_reason: text, usage: Usage, content: v.array(v.object({ text })) }),
});

// A tool's result is a user row too, but its content is a list.
const PromptRow = v.object({
  type: v.literal("user"),
  timestamp: v.string(),
  isSidechain: v.optional(v.literal(false)),
  isMeta: v.optional(v.literal(false)),
  isCompactSummary: v.optional(v.literal(false)),
  message: v.object({ content: v.string() }),
});

/** Stands in for a statusline that a project overrides, and for a Stop hook that was lost. */
export const transcript: NonNullable<Adapter["transcript"]> = {
  markers: ['"type":"assistant"', '"message":{"role":"user","content":"'],
  read(content) {
    if (v.is(PromptRow, content)) {
      const prompt = content.message.content;
      const isClaudes = /^<(task-notification|command-|local-command-|bash-)/.test(prompt);
      return { at: Date.parse(content.timestamp), facts: isClaudes ? [] : [{ type: "prompt_recorded", prompt }] };
    }
    const parsed = v.safeParse(Row, content);
    if (!parsed.success) return undefined;
    const { timestamp, isApiErrorMessage, error, message } = parsed.output;
    const at = Date.parse(timestamp);
    if (isApiErrorMessage)
      return { at, facts: [{ type: "turn_failed", error: readError(error, message.content[0]?.text) }] };
    const facts: Fact[] = [{ type: "described", details: { context: message.usage } }];
    const said = message.content.flatMap((block) => block.text ?? []).join("\n");
    if (said) facts.push({ type: "said", text: said });
    if (message.stop_reason === "end_turn") facts.push({ type: "replied", reply: said });
    return { at, facts };
  },
};
