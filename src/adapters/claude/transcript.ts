import * as v from "valibot";
import type { Adapter } from "../adapter.ts";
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

/** Stands in for a statusline that a project overrides, and for a Stop hook that was lost. */
export const transcript: NonNullable<Adapter["transcript"]> = {
  markers: ['"type":"assistant"'],
  read(content) {
    const parsed = v.safeParse(Row, content);
    if (!parsed.success) return undefined;
    const { timestamp, isApiErrorMessage, error, message } = parsed.output;
    const at = Date.parse(timestamp);
    if (isApiErrorMessage)
      return { at, facts: [{ type: "turn_failed", error: readError(error, message.content[0]?.text) }] };
    const described = { type: "described", details: { context: message.usage } } as const;
    return { at, facts: message.stop_reason === "end_turn" ? [described, { type: "replied" }] : [described] };
  },
};
