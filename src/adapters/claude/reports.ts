import * as v from "valibot";
import type { Report } from "../adapter.ts";
import type { Ask, Fact, TurnError } from "../events.ts";
import { callKey, count, identifier, lenient, opensSession, permissionFor, ToolInput, text } from "../payload.ts";
import { modeNamed } from "./modes.ts";

const Effort = lenient(v.object({ level: text }));

export const Usage = v.pipe(
  v.object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  }),
  v.transform((usage) => ({
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  })),
);

const Hook = v.object({
  session_id: identifier,
  hook_event_name: v.string(),
  transcript_path: text,
  model: text,
  effort: Effort,
  context_window: lenient(v.object({ context_window_size: count })),
  agent_id: text,
  agent_type: text,
  source: text,
  permission_mode: text,
  prompt: text,
  tool_name: v.fallback(v.string(), "tool"),
  tool_input: ToolInput,
  tool_response: lenient(
    v.object({ agentId: text, resolvedModel: text, answers: lenient(v.record(v.string(), v.string())) }),
  ),
  background_tasks: lenient(v.array(v.object({ id: v.string(), status: text }))),
  error: text,
  last_assistant_message: text,
});
type Hook = v.InferOutput<typeof Hook>;

const Statusline = v.object({
  session_id: identifier,
  transcript_path: text,
  session_name: text,
  model: v.object({ id: text, display_name: text }),
  effort: Effort,
  cost: lenient(v.object({ total_cost_usd: count })),
  context_window: lenient(v.object({ context_window_size: count, current_usage: lenient(v.nullable(Usage)) })),
});

const Questions = v.array(
  v.object({
    question: v.string(),
    multiSelect: v.fallback(v.boolean(), false),
    options: v.fallback(v.array(v.object({ label: v.string(), description: text })), []),
  }),
);

const EDITING_TOOLS = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
/** The two tools that are dialogs. Their input differs between start and end, so their name is their key. */
const DIALOG_TOOLS = ["AskUserQuestion", "ExitPlanMode"];

export function readReport(payload: unknown): Report | undefined {
  if (typeof payload === "object" && payload !== null && !("hook_event_name" in payload))
    return readStatusline(payload);
  const hook = v.parse(Hook, payload);
  const facts = hookFacts(hook);
  if (!facts) return undefined;
  if (hook.model && !hook.agent_id) {
    const details = { model: hook.model, effort: hook.effort?.level, window: hook.context_window?.context_window_size };
    facts.push({ type: "described", details });
  }
  if (!hook.agent_id && hook.permission_mode && ["UserPromptSubmit", "Stop"].includes(hook.hook_event_name))
    facts.push({ type: "described", details: { mode: modeNamed(hook.permission_mode) } });
  return {
    session: hook.session_id,
    transcript: hook.transcript_path,
    opens: opensSession(hook.hook_event_name),
    facts,
  };
}

function readStatusline(payload: unknown): Report {
  const line = v.parse(Statusline, payload);
  const details = {
    model: line.model.id,
    modelLabel: line.model.display_name,
    effort: line.effort?.level,
    title: line.session_name,
    window: line.context_window?.context_window_size,
    context: line.context_window?.current_usage,
    costUsd: line.cost?.total_cost_usd,
  };
  return { session: line.session_id, transcript: line.transcript_path, facts: [{ type: "described", details }] };
}

function hookFacts(hook: Hook): Fact[] | undefined {
  const { agent_id: child, tool_name: tool } = hook;
  const call = DIALOG_TOOLS.includes(tool) ? tool : callKey(tool, hook.tool_input);
  switch (hook.hook_event_name) {
    case "SessionStart":
    case "SessionEnd":
      return [];
    case "UserPromptSubmit":
      // Claude wakes itself with a prompt of its own when background work ends.
      return [
        { type: "turn_started", prompt: hook.prompt?.startsWith("<task-notification>") ? undefined : hook.prompt },
      ];
    case "PreToolUse":
      return [{ type: "tool_started", tool, call, edits: EDITING_TOOLS.includes(tool), child }];
    case "PermissionRequest":
      return [{ type: "asked", ask: readAsk(hook), call, child }];
    case "PostToolUse":
    case "PostToolUseFailure":
      return [...answered(hook, call), { type: "tool_ended", call, child }, ...delegation(hook)];
    case "SubagentStart":
      return child ? [{ type: "child_started", child, role: hook.agent_type }] : [];
    case "SubagentStop":
      // Compaction ends like a subagent, with no type and no start.
      return child && hook.agent_type ? [{ type: "child_ended", child }] : [];
    case "PreCompact":
      return child ? [] : [{ type: "compaction_started" }];
    case "PostCompact":
      return child ? [] : [{ type: "compaction_ended" }];
    case "Stop": {
      const running = hook.background_tasks?.filter((task) => (task.status ?? "running") === "running");
      const reply = hook.last_assistant_message;
      return [{ type: "turn_ended", background: running?.map((task) => task.id), reply, final: true }];
    }
    case "StopFailure":
      return child
        ? [{ type: "child_ended", child }]
        : [{ type: "turn_failed", error: readError(hook.error, hook.last_assistant_message) }];
    default:
      return undefined;
  }
}

function answered({ tool_name, tool_input, tool_response, agent_id: child }: Hook, call: string): Fact[] {
  const given = tool_name === "AskUserQuestion" && tool_response?.answers;
  const questions = v.safeParse(Questions, tool_input?.questions);
  if (!given || !questions.success) return [];
  return [{ type: "answered", answers: questions.output.map(({ question }) => given[question] ?? ""), call, child }];
}

/** Only the parent's tool call says what a child was asked to do. */
function delegation({ tool_name, tool_input, tool_response }: Hook): Fact[] {
  if (tool_name !== "Agent" || !tool_response?.agentId) return [];
  const { agentId: child, resolvedModel: model } = tool_response;
  return [{ type: "child_described", child, task: tool_input?.description, model }];
}

function readAsk({ tool_name: tool, tool_input: input }: Hook): Ask {
  if (tool === "ExitPlanMode") return { kind: "plan", text: input?.plan ?? "" };
  const questions = v.safeParse(Questions, input?.questions);
  if (tool !== "AskUserQuestion" || !questions.success) return permissionFor(tool, input);
  return {
    kind: "question",
    text: questions.output.map(({ question }) => question).join("\n"),
    questions: questions.output,
  };
}

export function readError(error: string | undefined, message: string | undefined): TurnError {
  const label = message ?? error ?? "API error";
  if (error === "rate_limit") return { class: "rate_limit", label };
  // Claude files a 500 and a 529 under one name, and only the second passes by itself.
  if (error === "overloaded" || (error === "server_error" && /\b529\b|overloaded/i.test(label))) {
    return { class: "overload", label };
  }
  return {
    class: /connection (error|refused|reset)|unable to connect|timed out/i.test(label) ? "connection" : "error",
    label,
  };
}
