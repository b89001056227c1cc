import { patch } from "@decimalturn/toml-patch";
import { outline } from "./outline.ts";
import { withoutMark } from "./read.ts";
import { parseToml, putValue, tomlValue, tryToml, valueAt } from "./values.ts";

const FORMAT = { inlineTableStart: 5, trailingComma: false };
/** Each commented line that is tried costs a parse of the whole file. */
const MOST_COMMENTED_LINES = 20;

/** A valid TOML text with one value set and all else as it was, or undefined where that cannot be done. */
export function withValue(original: string, path: readonly string[], value: unknown): string | undefined {
  const text = withoutMark(original);
  const wanted = putValue(parseToml(text), path, value);
  const edited = edits(text, path, value).find((candidate) => Bun.deepEquals(tryToml(candidate), wanted));
  return edited && original.slice(0, original.length - text.length) + edited;
}

/** Ways to make the change, the tidiest first. The caller takes the first that means what it should. */
function* edits(text: string, path: readonly string[], value: unknown): Generator<string> {
  const patched = (source: string): string => patch(source, putValue(parseToml(source), path, value), FORMAT);
  const isSetIn = (source: string): boolean => valueAt(tryToml(source), path) !== undefined;
  if (!isSetIn(text)) {
    yield* uncommented(text, path).filter(isSetIn).map(patched);
    // The editor would put a new line between the next table and the comment that introduces it.
    yield withLine(text, path, value);
  }
  yield patched(text);
}

/** The text with the `#` taken from each line in turn that may set this key. */
function* uncommented(text: string, path: readonly string[]): Generator<string> {
  const commented = new RegExp(String.raw`^([ \t]*)#[ \t]*(?=(?:[\w-]+\.)*${path.at(-1)}[ \t]*=)`, "gm");
  for (const { 0: start, 1: indent, index } of text.matchAll(commented).take(MOST_COMMENTED_LINES)) {
    yield text.slice(0, index) + indent + text.slice(index + start.length);
  }
}

/** The text with a new line straight below its table's header, which is added at the end where there is none. */
function withLine(text: string, path: readonly string[], value: unknown): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = text === "" ? [] : (text.endsWith("\n") ? text : text + newline).split(/(?<=\n)/);
  const assignment = `${path.at(-1)} = ${tomlValue(value)}${newline}`;
  const table = path.slice(0, -1).join(".");
  const headerLine = table === "" ? 0 : outline(text).find((it) => !it.table && it.path.join(".") === table)?.line;
  if (headerLine !== undefined) return lines.toSpliced(headerLine, 0, assignment).join("");
  return [...lines, lines.at(-1)?.trim() ? newline : "", `[${table}]${newline}`, assignment].join("");
}
