import { withoutMark } from "../../config/read.ts";
import type { Inverse } from "./ledger.ts";
import { type Path, prune, type Syntax, splice, valueAt } from "./syntax.ts";

interface Change {
  folder: string;
  path: Path;
  value: string | boolean;
  /** No text means no file. */
  before: string | undefined;
  after: string;
}

export function inverseOf(syntax: Syntax, { before, after, folder, path, value }: Change): Inverse {
  const data = before === undefined ? {} : syntax.read(withoutMark(before));
  const previous = valueAt(data, path);
  const inverse: Inverse = {
    ...{ folder, path: [...path], value },
    previous: typeof previous === "string" || typeof previous === "boolean" ? previous : undefined,
    depth: path.slice(0, -1).filter((_, index) => valueAt(data, path.slice(0, index + 1)) !== undefined).length,
  };
  const stripped = strip(syntax, after, inverse);
  if (stripped === before) return inverse;
  return {
    ...inverse,
    exact: { hash: hashOf(stripped), splice: before === undefined ? undefined : between(stripped, before) },
  };
}

/** The text without the value, or no text where the file was made for it. A value that the user has changed stays. */
export function applyInverse(syntax: Syntax, text: string, inverse: Inverse): string | undefined {
  const stripped = strip(syntax, text, inverse);
  const { exact } = inverse;
  if (stripped === text || exact?.hash !== hashOf(stripped)) return stripped;
  return exact.splice && splice(stripped, exact.splice, exact.splice.text);
}

function strip(syntax: Syntax, marked: string, { path, value, previous, depth }: Inverse): string {
  let text = withoutMark(marked);
  const mark = marked.slice(0, marked.length - text.length);
  if (!text.trim() || valueAt(syntax.read(text), path) !== value) return marked;
  if (previous !== undefined) return mark + syntax.replace(text, path, previous);
  text = syntax.remove(text, path);
  for (let length = path.length - 1; length > depth; length--) text = prune(syntax, text, path.slice(0, length));
  return mark + text;
}

/** The one splice that turns a text into another. */
function between(from: string, to: string): { start: number; end: number; text: string } {
  const shorter = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shorter && from[head] === to[head]) head++;
  while (head + tail < shorter && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return { start: head, end: from.length - tail, text: to.slice(head, to.length - tail) };
}

function hashOf(text: string): string {
  return Bun.SHA256.hash(text, "hex");
}
