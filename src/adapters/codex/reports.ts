import * as v from "valibot";
import type { Report } from "../adapter.ts";
import type { Ask, Fact } from "../events.ts";
import { callKey, identifier, lenient, opensSession, permissionFor, ToolInput, text } from "../payload.ts";

const Hook = v.object({
  session_id: identifier,
  hook_event_name: v.string(),
  transcript_path: text,
  model: text,
  agent_id: text,
  agent_type: text,
  prompt: text,
  last_assistant_message: text,
  tool_name: v.fallback(v.string(), "tool"),
  tool_input: ToolInput,
  tool_response: text,
});
type Hook = v.InferOutput<typeof Hook>;

const Option = v.union([
  v.object({ label: v.string(), description: text }),
  v.pipe(
    v.string(),
    v.transform((label) => ({ label })),
  ),
]);
const Questions = v.fallback(
  v.array(v.object({ id: text, question: text, title: text, options: v.fallback(v.array(Option), []) })),
  [],
);

const Answers = lenient(
  v.pipe(
    v.string(),
    v.parseJson(),
    v.object({ answers: v.record(v.string(), v.object({ answers: v.array(v.string()) })) }),
  ),
);

export function readReport(payload: unknown): Report | undefined {
  const hook = v.parse(Hook, payload);
  const facts = hookFacts(hook);
  if (!facts) return undefined;
  // A child's hooks carry the parent's session, but its own model and rollout.
  if (hook.agent_id) return { session: hook.session_id, facts };
  facts.push({ type: "described", details: { model: hook.model } });
  return {
    session: hook.session_id,
    transcript: hook.transcript_path,
    opens: opensSession(hook.hook_event_name),
    facts,
  };
}

function hookFacts(hook: Hook): Fact[] | undefined {
  const { agent_id: child, tool_name: tool } = hook;
  const call = callKey(tool, hook.tool_input);
  switch (hook.hook_event_name) {
    case "SessionStart":
    case "SessionEnd":
      return [];
    case "UserPromptSubmit":
      return child ? [] : [{ type: "turn_started", prompt: hook.prompt }];
    case "PreToolUse":
      return [{ type: "tool_started", tool, call, edits: tool === "apply_patch", child }, ...toolEffects(hook, call)];
    case "PermissionRequest":
      return [{ type: "asked", ask: permissionFor(tool, hook.tool_input), call, child }];
    case "PostToolUse":
      return [...answered(hook, call), { type: "tool_ended", call, child }];
    case "SubagentStart":
      if (!child) return [];
      return [
        { type: "child_started", child, role: hook.agent_type, model: hook.model, transcript: hook.transcript_path },
      ];
    case "SubagentStop":
      return child ? [{ type: "child_ended", child }] : [];
    case "PreCompact":
      return child ? [] : [{ type: "compaction_started" }];
    case "PostCompact":
      return child ? [] : [{ type: "compaction_ended" }];
    case "Stop":
      return [child ? { type: "child_ended", child } : { type: "turn_ended", reply: hook.last_assistant_message }];
    case "Interrupt":
      return [child ? { type: "child_ended", child } : { type: "turn_interrupted" }];
    default:
      return undefined;
  }
}

function toolEffects({ tool_name: tool, tool_input: input, agent_id: child }: Hook, call: string): Fact[] {
  if (tool === "request_user_input") return [{ type: "asked", ask: readQuestion(input?.questions), call, child }];
  // This one returns at once and leaves its question on the screen, so its end answers nothing.
  if (tool === "request_user_input_async")
    return [{ type: "asked", ask: { ...readQuestion(input?.questions), isAsync: true }, child }];
  // The child has no id until it starts, and its own hooks do not name its task.
  if (tool.endsWith("spawn_agent") && typeof input?.task_name === "string")
    return [{ type: "delegated", task: input.task_name }];
  return [];
}

function answered({ tool_name, tool_input, tool_response, agent_id: child }: Hook, call: string): Fact[] {
  const given = tool_name === "request_user_input" && v.parse(Answers, tool_response)?.answers;
  if (!given || Object.keys(given).length === 0) return [];
  const answers = v
    .parse(Questions, tool_input?.questions)
    .map(({ id = "" }) => (given[id]?.answers ?? []).join(", ").replace(/^None of the above, user_note: /, ""));
  return [{ type: "answered", answers, call, child }];
}

function readQuestion(input: unknown): Ask {
  const questions = v
    .parse(Questions, input)
    .map(({ question, title, options }) => ({ question: question ?? title ?? "", multiSelect: false, options }));
  return { kind: "question", text: questions.map(({ question }) => question).join("\n"), questions };
}
