import * as v from "valibot";
import type { Adapter } from "../adapter.ts";
import type { Fact, TurnError } from "../events.ts";
import { count, lenient, text } from "../payload.ts";

const Failure = v.object({ message: text, codex_error_info: v.optional(v.unknown()) });
const Usage = v.object({
  input_tokens: count,
  cached_input_tokens: count,
  cache_write_input_tokens: count,
  output_tokens: count,
});

const Row = v.object({
  timestamp: v.string(),
  type: v.string(),
  payload: v.object({
    type: text,
    model: text,
    effort: text,
    model_context_window: count,
    error: lenient(Failure),
    info: lenient(v.object({ last_token_usage: Usage, model_context_window: count })),
    item: lenient(v.object({ type: text, text, content: lenient(v.array(v.object({ text }))) })),
    last_agent_message: text,
  }),
});

/** The only record of a failed turn, of a proposed plan and of how full the window is. */
export const rollout: NonNullable<Adapter["transcript"]> = {
  markers: [
    '"task_started"',
    '"task_complete"',
    '"turn_aborted"',
    '"token_count"',
    '"turn_context"',
    '"type":"Plan"',
    '"type":"AgentMessage"',
    '"type":"UserMessage"',
  ],
  read(content) {
    const row = v.safeParse(Row, content);
    return row.success ? { at: Date.parse(row.output.timestamp), facts: rowFacts(row.output) } : undefined;
  },
};

function rowFacts({ type, payload }: v.InferOutput<typeof Row>): Fact[] {
  if (type === "turn_context")
    return [{ type: "described", details: { model: payload.model, effort: payload.effort ?? null } }];
  if (type !== "event_msg") return [];
  switch (payload.type) {
    case "task_started":
      return [{ type: "described", details: { window: payload.model_context_window } }];
    case "task_complete":
      return [
        payload.error
          ? { type: "turn_failed", error: readError(payload.error) }
          : { type: "replied", reply: payload.last_agent_message },
      ];
    case "turn_aborted":
      return [{ type: "turn_interrupted" }];
    case "item_completed": {
      const { type, text = "", content = [] } = payload.item ?? {};
      const words = content.map((part) => part.text).join("");
      if (type === "AgentMessage") return [{ type: "said", text: words }];
      if (type === "UserMessage") return [{ type: "prompt_recorded", prompt: words }];
      return type === "Plan" ? [{ type: "asked", ask: { kind: "plan", text }, afterTurn: true }] : [];
    }
    case "token_count": {
      if (!payload.info) return [];
      const usage = payload.info.last_token_usage;
      const [cacheRead, cacheWrite] = [usage.cached_input_tokens ?? 0, usage.cache_write_input_tokens ?? 0];
      // Codex counts cached tokens as part of the input.
      const input = Math.max(0, (usage.input_tokens ?? 0) - cacheRead - cacheWrite);
      const context = { input, output: usage.output_tokens ?? 0, cacheRead, cacheWrite };
      return [{ type: "described", details: { context, window: payload.info.model_context_window } }];
    }
    default:
      return [];
  }
}

function readError({ message, codex_error_info: info }: v.InferOutput<typeof Failure>): TurnError {
  // The cause is a bare name, or an object that is keyed by one and holds the HTTP status.
  const cause = JSON.stringify(info ?? "");
  const label = message ?? "API error";
  if (/usage_limit_exceeded|rate_limit|\b429\b/.test(cause)) return { class: "rate_limit", label };
  if (/overloaded/.test(cause)) return { class: "overload", label };
  return { class: /connection_failed|stream_disconnected/.test(cause) ? "connection" : "error", label };
}
