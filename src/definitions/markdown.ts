import { isTable, type Table } from "../config/values.ts";
import { errorMessage } from "../os/errors.ts";
import { DefinitionError, type Locate } from "./problem.ts";

const LONGEST_HEADER = 16_384;
const HEADER = /^(\s*---[ \t]*\n)(|.*?\n)---[ \t]*(?:\n|$)/s;

const YAML_FIXES: Record<string, string> = {
  DUPLICATE_KEY: "write each key once",
  TAB_AS_INDENT: "indent with spaces, not tabs",
  BAD_INDENT: "line up the keys of one level, and close each [ and {",
};
const YAML_FIX =
  "write each line as `key: value`, and put quotes around a value that holds `: ` or starts with a symbol";

export interface Markdown {
  data: Table;
  at: Locate;
  body: string;
  bodyLine: number;
}

/** Loaded when the first definition is read, since a room that launches only bare kinds never needs it. */
function yaml(): typeof import("yaml") {
  return require("yaml");
}

export function lineCount(text: string): number {
  return text.split("\n").length - 1;
}

/** A YAML header between two `---` lines, and the text below it. */
export function parseMarkdown(text: string, file: string): Markdown {
  const [whole, opening = "", header = ""] = HEADER.exec(text) ?? [];
  if (whole === undefined) {
    const message = /^\s*---[ \t]*$/m.exec(text)?.index === 0 ? "the header is never closed" : "no header";
    const fix = "start the file with a --- line, its keys, and another --- line";
    throw new DefinitionError({ file, line: 1 }, message, fix);
  }
  const rest = text.slice(whole.length);
  const bodyLine = lineCount(text.slice(0, text.length - rest.trimStart().length)) + 1;
  return { ...parseYaml(header, file, lineCount(opening)), body: rest.trim(), bodyLine };
}

/** `above` is the number of the file's lines that come before the text. */
export function parseYaml(text: string, file: string, above = 0): Pick<Markdown, "data" | "at"> {
  const start = { file, line: Math.max(above, 1) };
  if (text.length > LONGEST_HEADER) {
    throw new DefinitionError(start, `the header is over ${LONGEST_HEADER} characters`, "move long text below it");
  }
  const { LineCounter, parseDocument } = yaml();
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: "silent" });
  const place = (offset: number) => ({ file, line: above + lineCounter.linePos(offset).line });
  const [error] = document.errors;
  if (error) {
    const where = place(Math.min(error.pos[0], text.length - 1));
    throw new DefinitionError(where, `not valid YAML: ${error.message}`, YAML_FIXES[error.code] ?? YAML_FIX);
  }
  let data: unknown;
  try {
    // By way of JSON, which refuses an alias that contains itself.
    data = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch (cause) {
    throw new DefinitionError(start, `not valid YAML: ${errorMessage(cause)}`, YAML_FIX);
  }
  if (!isTable(data)) throw new DefinitionError(start, "the header is not a list of keys", YAML_FIX);
  const at: Locate = (...key) => {
    const offset = offsetOf(document.contents, key);
    return offset === undefined ? start : place(offset);
  };
  return { data, at };
}

/** The start of the deepest part of the key that is written. */
function offsetOf(node: unknown, [part, ...rest]: (string | number)[]): number | undefined {
  if (part === undefined) return undefined;
  const { isMap, isNode, isScalar, isSeq } = yaml();
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
  const item = isSeq(node) ? node.items[Number(part)] : undefined;
  const own = pair?.key ?? item;
  return offsetOf(pair?.value ?? item, rest) ?? (isNode(own) ? own.range?.[0] : undefined);
}
