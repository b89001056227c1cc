/** A table header or an assignment in a TOML text. */
export interface Entry {
  /** From the top of the file, so an assignment's path starts with that of its table. */
  path: string[];
  /** The table that an assignment is written under. A header has none. */
  table: string[] | undefined;
  /** Counted from 1. */
  line: number;
  /** Later than `line` for a value of several lines. */
  lastLine: number;
}

const PART = String.raw`[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;
const DOTTED = String.raw`(?:${PART})(?:[ \t]*\.[ \t]*(?:${PART}))*`;
const START = new RegExp(String.raw`[ \t]*(?:\[\[?[ \t]*(${DOTTED})|(${DOTTED})[ \t]*=)`, "y");
/** Strings and comments are matched only to step over the brackets and line ends inside them. */
const TOKEN = /"""(?:[^\\]|\\[\s\S])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*|[[\]{}\n]/g;

/** Where things are written in a valid TOML text, which the parser does not tell. */
export function outline(text: string): Entry[] {
  const entries: Entry[] = [];
  let table: string[] = [];
  let line = 1;
  let depth = 0;
  let open: Entry | undefined;
  const noteLineAt = (offset: number): void => {
    START.lastIndex = offset;
    const [, header, key] = START.exec(text) ?? [];
    if (header) table = splitKey(header);
    const path = key ? [...table, ...splitKey(key)] : table;
    open = header || key ? { path, table: key ? table : undefined, line, lastLine: line } : undefined;
    if (open) entries.push(open);
  };
  noteLineAt(0);
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    line += token.split("\n").length - 1;
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    if (token === "\n" && depth === 0) noteLineAt(index + 1);
    else if (open) open.lastLine = line;
  }
  return entries;
}

/** The line that writes a path: its own, else the first below it, else that of the inline table around it. */
export function lineOf(entries: readonly Entry[], path: readonly string[]): number | undefined {
  const entry =
    entries.find((entry) => startsWith(entry.path, path)) ??
    entries.find((entry) => entry.table && startsWith(path, entry.path));
  return entry?.line;
}

export function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((part, index) => path[index] === part);
}

function splitKey(dotted: string): string[] {
  return [...dotted.matchAll(new RegExp(PART, "g"))].map(([part]) => (/^["']/.test(part) ? part.slice(1, -1) : part));
}
