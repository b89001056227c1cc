import { basename } from "node:path";
import * as v from "valibot";
import type { Ask } from "./events.ts";

/** A field that we can do without: absent, null or of another type all read as undefined. */
export function lenient<Schema extends v.GenericSchema>(schema: Schema) {
  return v.fallback(v.optional(schema), undefined);
}

export const text = lenient(v.string());
export const count = lenient(v.pipe(v.number(), v.finite(), v.minValue(0)));
export const identifier = v.pipe(v.string(), v.nonEmpty(), v.maxLength(256));

/** The fields of a tool's input that say, to a person, what it is about to do. */
export const ToolInput = lenient(
  v.looseObject({ command: text, file_path: text, url: text, description: text, plan: text }),
);
type ToolInput = v.InferOutput<typeof ToolInput>;

/** Equal for a tool's start, its permission request and its end. The request carries no id of the call. */
export function callKey(tool: string, input: ToolInput): string {
  return `${tool}:${Bun.hash(JSON.stringify(input?.command ?? input ?? null)).toString(36)}`;
}

export function permissionFor(tool: string, input: ToolInput): Ask {
  const fields = Object.entries(input ?? {}).filter(([, value]) => value !== undefined && value !== null);
  const main = ["command", "file_path", "url", "description"].find((key) => input?.[key]);
  const text = main ? `${tool}: ${input?.[main]}` : tool;
  const others = fields.filter(([key]) => key !== main).map(([key, value]) => describeField(key, value));
  const whole = others.length > 0 ? [text, "", ...others].join("\n") : undefined;
  return { kind: "permission", text, whole, subject: subjectOf(tool, input) };
}

function describeField(key: string, value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return text.includes("\n") ? `${key}:\n${text.replace(/^/gm, "  ")}` : `${key}: ${text}`;
}

function subjectOf(tool: string, input: ToolInput): NonNullable<Ask["subject"]> {
  if (tool === "Bash") return { command: input?.command ?? "" };
  const patched = /^\*\*\* \w+ File: (.*)$/m.exec(input?.command ?? "")?.[1];
  const path = input?.file_path ?? input?.notebook_path ?? patched;
  if (typeof path === "string") return { name: basename(path) };
  // An MCP tool is shown without its server's prefix.
  const [server, ...rest] = tool.split("__").slice(1);
  if (server !== undefined) return { name: rest.join("__") };
  const named = [input?.url, input?.query, input?.pattern, input?.skill].find((value) => typeof value === "string");
  return { name: named ?? tool };
}

export function opensSession(hookEvent: string): boolean {
  return hookEvent === "SessionStart" || hookEvent === "UserPromptSubmit";
}
