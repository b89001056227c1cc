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
  stream?: boolean;
  tools?: unknown[];
  messages?: { role: string; content: string | { type: string; id?: string; text?: string; content?: unknown }[] }[];
}

/** What Claude wraps around a message that was not typed at its idle composer. */
const WRAPPERS = {
  midturn: /^The user sent a new message while you were working:\n(.*)\n\nThis is how Claude Code/s,
  peer: /^Another Claude session sent a message[^\n]*\n(.*)\n\nThis came from another Claude session/s,
  hook: /^<system-reminder>.*?\nStop hook feedback:\n(.*)\n<\/system-reminder>/s,
  task: /^<system-reminder>.*?(<task-notification>.*<\/task-notification>)/s,
};
const NOT_A_PROMPT = /^\s*<(system-reminder|local-command|command-name|bash-)|^\[Request interrupted/;

const TOOLS: Tools = {
  sh: (command) => ["Bash", { command, description: "Run a command" }],
  risky: (command) => ["Bash", { command, description: "Run a command" }],
  ask: (question) => [
    "AskUserQuestion",
    { questions: [{ question: question || "Which colour?", header: "Colour", options: COLOURS, multiSelect: false }] },
  ],
  plan: () => ["ExitPlanMode", {}],
  agent: (arg) => ["Agent", { description: "Mock child", prompt: childPrompt(arg), subagent_type: "general-purpose" }],
  tool: rawTool,
};

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** Anthropic's Messages API. */
export async function answerClaude(request: Request, script: Script): Promise<Response> {
  const body = (await request.json()) as Body;
  const talk = readConversation(body, request.headers);
  const step = script.answer(talk);
  if ("status" in step) return failure(step);
  const usage = {
    input_tokens: 12,
    cache_creation_input_tokens: 800,
    cache_read_input_tokens: step.tokens ?? 15_000 + 900 * replyCount(talk),
    output_tokens: 120,
  };
  const message = {
    id: newId("msg_"),
    type: "message",
    role: "assistant",
    model: body.model,
    stop_sequence: null,
    usage,
  };
  if (!body.stream)
    return Response.json({ ...message, content: [{ type: "text", text: step.arg }], stop_reason: "end_turn" });
  return eventStream(events(message, step, toolCall(step, body), request.signal), {
    "request-id": newId("req_"),
    ...limits("allowed", 0.23),
  });
}

function readConversation(body: Body, headers: Headers): Conversation {
  const items: Item[] = [];
  let compacting = false;
  for (const { role, content } of body.messages ?? []) {
    if (role === "assistant") {
      items.push({ kind: "reply", id: blocksOf(content).map((block) => block.id ?? block.text) });
      continue;
    }
    for (const { type, text, content: result } of blocksOf(content)) {
      if (type === "tool_result") items.push({ kind: "result", text: JSON.stringify(result) });
      if (!text) continue;
      const [via, wrapper] = Object.entries(WRAPPERS).find(([, pattern]) => pattern.test(text)) ?? [];
      if (wrapper) items.push({ kind: "prompt", via, text: wrapper.exec(text)?.[1] ?? "" });
      else if (role !== "user") continue;
      else if (text.startsWith("CRITICAL: Respond with TEXT ONLY")) compacting = true;
      else if (text.startsWith("This session is being continued")) items.push({ kind: "reply", id: text });
      else if (!NOT_A_PROMPT.test(text)) items.push({ kind: "prompt", text });
    }
  }
  return {
    api: "claude",
    body,
    model: body.model,
    session: headers.get("x-claude-code-session-id") ?? undefined,
    agent: headers.get("x-claude-code-agent-id") ?? undefined,
    items,
    side: compacting ? "compact" : body.tools?.length ? undefined : "title",
  };
}

function toolCall({ verb, arg }: Reply, body: Body): ToolCall | undefined {
  if (verb !== "draft") return TOOLS[verb]?.(arg);
  // Claude makes up the name of the plan's file, and tells only the model.
  return ["Write", { file_path: /\/[\w./-]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(body))?.[0], content: arg }];
}

async function* events(
  message: { usage: object },
  reply: Reply,
  call: ToolCall | undefined,
  signal: AbortSignal,
): AsyncGenerator<ServerEvent> {
  const { usage } = message;
  const [tool, input] = call ?? [];
  yield {
    type: "message_start",
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  };
  yield { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } };
  for await (const text of slowly(tool ? `Using ${tool}.` : reply.arg, reply, signal)) {
    yield { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } };
  }
  yield { type: "content_block_stop", index: 0 };
  if (tool) {
    yield {
      type: "content_block_start",
      index: 1,
      content_block: { type: "tool_use", id: newId("toolu_"), name: tool, input: {} },
    };
    yield {
      type: "content_block_delta",
      index: 1,
      delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
    };
    yield { type: "content_block_stop", index: 1 };
  }
  yield { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn", stop_sequence: null }, usage };
  yield { type: "message_stop" };
}

function failure({ status, resetsAt }: Failure): Response {
  const type = ERROR_TYPES[status] ?? "api_error";
  const headers = resetsAt ? { ...limits("rejected", 1, resetsAt), "x-should-retry": "false" } : {};
  return Response.json({ type: "error", error: { type, message: `mock ${type}` } }, { status, headers });
}

function limits(status: string, used: number, resetsAt = nowSeconds() + 3600): Record<string, string> {
  return {
    "anthropic-ratelimit-unified-status": status,
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": String(resetsAt),
    "anthropic-ratelimit-unified-5h-utilization": String(used),
    "anthropic-ratelimit-unified-5h-reset": String(resetsAt),
    "anthropic-ratelimit-unified-7d-utilization": "0.41",
    "anthropic-ratelimit-unified-7d-reset": String(nowSeconds() + 3 * 86_400),
  };
}
