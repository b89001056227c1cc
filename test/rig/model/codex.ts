import {
  blocksOf,
  COLOURS,
  childPrompt,
  eventStream,
  newId,
  rawTool,
  replyCount,
  type ServerEvent,
  slowly,
  type ToolCall,
  type Tools,
} from "./protocol.ts";
import { type Conversation, type Failure, type Item, nowSeconds, type Reply, type Script } from "./script.ts";

interface Body {
  model: string;
  text?: { format?: unknown };
  tools?: { name?: string }[];
  input?: {
    type?: string;
    role?: string;
    call_id?: string;
    output?: unknown;
    content?: string | { text?: string; encrypted_content?: string }[];
  }[];
}

const NOT_A_PROMPT = /^(<(environment_context|turn_aborted|user_shell_command)|# AGENTS\.md)/;

const TOOLS: Tools = {
  sh: (cmd) => ["exec_command", { cmd }],
  risky: (cmd) => [
    "exec_command",
    { cmd, sandbox_permissions: "require_escalated", justification: "May I run this outside the sandbox?" },
  ],
  ask: (question) => [
    "request_user_input",
    { questions: [{ id: "colour", header: "Colour", question: question || "Which colour?", options: COLOURS }] },
  ],
  askasync: (title) => [
    "request_user_input_async",
    { questions: [{ title: title || "Which colour?", options: COLOURS.map(({ label }) => label) }] },
  ],
  agent: (arg) => [
    "collaboration.spawn_agent",
    { task_name: newId("child_").slice(0, 12), message: childPrompt(arg), fork_turns: "none" },
  ],
  tool: rawTool,
};

const ERROR_CODES: Record<number, string> = { 429: "rate_limit_exceeded", 503: "server_is_overloaded" };

/** OpenAI's Responses API. */
export async function answerCodex(request: Request, script: Script): Promise<Response> {
  const body = (await request.json()) as Body;
  const talk = readConversation(body, request.headers);
  const step = script.answer(talk);
  if ("status" in step) return failure(step);
  const cached = step.tokens ?? 9000 + 900 * replyCount(talk);
  return eventStream(events(step, toolCall(step, body), cached, request.signal), limits(23));
}

function readConversation(body: Body, headers: Headers): Conversation {
  const items: Item[] = [];
  for (const { type = "", role, call_id, content, output } of body.input ?? []) {
    const blocks = blocksOf(content);
    if (type.endsWith("_output")) {
      items.push({ kind: "result", text: JSON.stringify(output) });
    } else if (role === "assistant" || type.endsWith("_call")) {
      items.push({ kind: "reply", id: call_id ?? content });
    } else if (type === "agent_message" && blocks[0]?.text?.includes("NEW_TASK")) {
      items.push({ kind: "prompt", text: blocks[1]?.encrypted_content ?? "" });
    } else if (role === "user") {
      for (const { text } of blocks) {
        if (text?.startsWith("Another language model started")) items.push({ kind: "reply", id: text });
        else if (text && !NOT_A_PROMPT.test(text)) items.push({ kind: "prompt", text });
      }
    }
  }
  const session = headers.get("session-id") ?? undefined;
  const thread = headers.get("thread-id") ?? undefined;
  const compacting = headers.get("x-codex-turn-metadata")?.includes('"request_kind":"compaction"');
  return {
    api: "codex",
    body,
    model: body.model,
    session,
    agent: thread === session ? undefined : thread,
    items,
    side: compacting ? "compact" : body.text?.format ? "title" : undefined,
  };
}

function toolCall({ verb, arg }: Reply, body: Body): ToolCall | undefined {
  const call = TOOLS[verb]?.(arg);
  if (call?.[0] !== "exec_command" || body.tools?.some(({ name }) => name === "exec_command")) return call;
  // Current models reach the shell only from JavaScript that they give to the `exec` tool.
  return ["exec", `text(await tools.exec_command(${JSON.stringify(call[1])}))`];
}

async function* events(
  reply: Reply,
  call: ToolCall | undefined,
  cached: number,
  signal: AbortSignal,
): AsyncGenerator<ServerEvent> {
  const id = newId("resp_");
  const message = {
    type: "message",
    id: newId("msg_"),
    role: "assistant",
    phase: call ? "commentary" : "final_answer",
  };
  const words =
    reply.verb === "plan" ? `<proposed_plan>\n${reply.arg || "1. Do the thing"}\n</proposed_plan>` : reply.arg;
  yield { type: "response.created", response: { id } };
  yield { type: "response.output_item.added", output_index: 0, item: { ...message, content: [] } };
  let text = "";
  for await (const delta of slowly(call ? `Using ${call[0]}.` : words, reply, signal)) {
    text += delta;
    yield { type: "response.output_text.delta", item_id: message.id, output_index: 0, content_index: 0, delta };
  }
  yield {
    type: "response.output_item.done",
    output_index: 0,
    item: { ...message, content: [{ type: "output_text", text }] },
  };
  if (call) yield { type: "response.output_item.done", output_index: 1, item: callItem(call) };
  const usage = {
    input_tokens: cached + 800,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: 120,
    output_tokens_details: { reasoning_tokens: 40 },
    total_tokens: cached + 920,
  };
  yield { type: "response.completed", response: { id, usage } };
}

function callItem([tool, input]: ToolCall): object {
  const [name, namespace] = tool.split(".").reverse();
  const call =
    typeof input === "string"
      ? { type: "custom_tool_call", input }
      : { type: "function_call", arguments: JSON.stringify(input) };
  return { ...call, id: newId("fc_"), call_id: newId("call_"), name, namespace };
}

function failure({ status, resetsAt }: Failure): Response {
  if (resetsAt) {
    const error = { type: "usage_limit_reached", message: "mock usage limit", plan_type: "plus", resets_at: resetsAt };
    return Response.json({ error }, { status, headers: limits(100, resetsAt) });
  }
  const code = ERROR_CODES[status] ?? "server_error";
  return Response.json({ error: { type: code, code, message: `mock ${code}` } }, { status });
}

function limits(used: number, resetsAt = nowSeconds() + 3600): Record<string, string> {
  return {
    "x-codex-primary-used-percent": String(used),
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(resetsAt),
    "x-codex-secondary-used-percent": "41",
    "x-codex-secondary-window-minutes": "10080",
    "x-codex-secondary-reset-at": String(nowSeconds() + 3 * 86_400),
  };
}
