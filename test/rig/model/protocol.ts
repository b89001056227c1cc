import type { Conversation, Reply } from "./script.ts";

export type ToolCall = [name: string, input: unknown];
export type Tools = Record<string, (arg: string) => ToolCall>;
export type ServerEvent = { type: string } & Record<string, unknown>;

export const COLOURS = [
  { label: "Red", description: "The warm one" },
  { label: "Blue", description: "The cool one" },
];

export const newId = (prefix: string) => prefix + crypto.randomUUID().replaceAll("-", "").slice(0, 24);

export const rawTool = (arg: string): ToolCall => [arg.split(" ", 1)[0] ?? "", JSON.parse(arg.slice(arg.indexOf(" ")))];

export const childPrompt = (arg: string) => arg.replaceAll("((", "[[").replaceAll("))", "]]") || "child task";

export const replyCount = (talk: Conversation) => talk.items.filter((item) => item.kind === "reply").length;

export function blocksOf<Block>(content: string | Block[] | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content } as Block] : (content ?? []);
}

/** The text, and then dots for as long as the reply is to take. */
export async function* slowly(text: string, { seconds = 0 }: Reply, signal: AbortSignal): AsyncGenerator<string> {
  yield text;
  for (let tick = 0; tick < seconds * 4 && !signal.aborted; tick++) {
    await Bun.sleep(250);
    yield tick % 4 === 3 ? " .\n" : " .";
  }
}

export function eventStream(events: AsyncIterable<ServerEvent>, headers: Record<string, string>): Response {
  async function* lines() {
    for await (const event of events) yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
  }
  return new Response(lines(), { headers: { "content-type": "text/event-stream", ...headers } });
}
