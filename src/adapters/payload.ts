import * as v from "valibot";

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

export function describeCall(tool: string, input: ToolInput): string {
  const subject = input?.command ?? input?.file_path ?? input?.url ?? input?.description;
  return subject ? `${tool}: ${subject}` : tool;
}

export function opensSession(hookEvent: string): boolean {
  return hookEvent === "SessionStart" || hookEvent === "UserPromptSubmit";
}
