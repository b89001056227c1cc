import { checkText, type Judged, judge } from "./check.ts";
import type { KeyName } from "./keys.ts";
import { type Entry, outline, startsWith } from "./outline.ts";
import { dottedKey, type KeyFile, keysIn, placeOf, tableOf } from "./places.ts";
import { withoutMark } from "./read.ts";
import { template, templateEntry } from "./template.ts";
import { isTable, parseToml, tomlValue, tryToml, valueAt } from "./values.ts";

export interface Merged {
  text: string;
  /** The keys whose explanation was brought in. */
  added: KeyName[];
  dropped: Judged[];
}

const DROPPED = "# dropped: ";

/**
 * A valid TOML text with the template's entries for the keys that it does not mention, and with what is unknown or
 * invalid turned into comments. All else stays as it was written. Undefined where that would change a setting.
 */
export function mergeText(file: KeyFile, original: string): Merged | undefined {
  const source = withoutMark(original);
  if (source.trim() === "") return { text: template(file), added: keysIn(file), dropped: [] };
  const newline = source.includes("\r\n") ? "\r\n" : "\n";
  const dropped = [...judge(file, parseToml(source))].filter(({ verdict }) => verdict !== "valid");
  let text = withoutKeys(source, dropped, newline);
  if (!tryToml(text)) return undefined;
  const added = unmentioned(file, text);
  const tables = [...Map.groupBy(added, tableOf)];
  for (const [table, names] of tables) text = withEntries(text, table, names.map(templateEntry).join("\n\n"), newline);

  const [before, after] = [checkText(file, "", source), checkText(file, "", text)];
  if (after.problems.length > 0 || !Bun.deepEquals(before.values, after.values)) return undefined;
  return { text: original.slice(0, original.length - source.length) + text, added, dropped };
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

function withoutKeys(text: string, dropped: readonly Judged[], newline: string): string {
  const document = parseToml(text);
  const lines = linesOf(text);
  const names = new Set(dropped.map(({ path }) => dottedKey(path)));
  const holders = new Set(dropped.flatMap(({ path }) => prefixesOf(path)));
  const remainder = (value: unknown, path: string[]): unknown => {
    if (!isTable(value)) return value;
    const kept = Object.entries(value).filter(([part]) => !names.has(dottedKey([...path, part])));
    return Object.fromEntries(kept.map(([part, inner]) => [part, remainder(inner, [...path, part])]));
  };
  for (const { path, table, line, lastLine } of outline(text)) {
    const isDropped = prefixesOf(path).some((name) => names.has(name));
    if (!isDropped && !(table && holders.has(dottedKey(path)))) continue;
    for (let index = line - 1; index < lastLine; index++) lines[index] = DROPPED + lines[index];
    if (isDropped) continue;
    // An inline table cannot lose one key to a comment, so it is written again with the others.
    const rest = tomlValue(remainder(valueAt(document, path), path));
    const again = `${dottedKey(path.slice(table?.length))} = ${rest}`;
    lines[lastLine - 1] = `${lines[lastLine - 1]?.replace(/\r?\n$/, "")}${newline}${again}${newline}`;
  }
  return lines.join("");
}

function prefixesOf(path: readonly string[]): string[] {
  return path.map((_, index) => dottedKey(path.slice(0, index + 1)));
}

/** The headers and assignments that are written in comments, as the template's are, each under its apparent table. */
function withCommented(text: string): Entry[] {
  const live = outline(text);
  const isLive = new Set(
    live.flatMap(({ line, lastLine }) => Array.from({ length: lastLine - line + 1 }, (_, n) => line + n)),
  );
  const starts = new Map(live.map((entry) => [entry.line, entry]));
  let table: string[] = [];
  return linesOf(text).flatMap((content, index): Entry | Entry[] => {
    const line = index + 1;
    const written = starts.get(line);
    if (written) table = written.table ?? written.path;
    if (isLive.has(line)) return written ?? [];
    const [found] = outline(/^\s*#[ \t]*(\[[\w.-]+\]\s*$|[\w.-]+[ \t]*=)/.exec(content)?.[1] ?? "");
    if (!found) return [];
    if (!found.table) table = found.path;
    return { path: found.table ? [...table, ...found.path] : table, table: found.table && table, line, lastLine: line };
  });
}

function unmentioned(file: KeyFile, text: string): KeyName[] {
  const document = parseToml(text);
  const entries = withCommented(text);
  return keysIn(file).filter((name) => {
    const { path } = placeOf(name);
    return valueAt(document, path) === undefined && !entries.some((entry) => startsWith(entry.path, path));
  });
}

/** Puts entries after the last key of their table, and so before any comment that introduces the next. */
function withEntries(text: string, table: string, entries: string, newline: string): string {
  const lines = linesOf(text.endsWith("\n") ? text : text + newline);
  const insert = (after: number, block: string): string => {
    const [above, below] = [lines[after - 1]?.trim(), lines[after]?.trim()];
    const spaced = `${above && !above.startsWith("[") ? "\n" : ""}${block}\n${below ? "\n" : ""}`;
    return lines.toSpliced(after, 0, spaced.replaceAll("\n", newline)).join("");
  };
  const last = withCommented(text).findLast((entry) => (entry.table ?? entry.path).join(".") === table);
  if (last) return insert(last.lastLine, entries);
  // An opening comment stays at the top, if a blank line parts it from what follows.
  if (table === "") return insert((/^(?:#.*\r?\n)+(?=\r?\n|$)/.exec(text)?.[0].split("\n").length ?? 1) - 1, entries);
  const ending = `${lines.join("")}${lines.at(-1)?.trim() ? newline : ""}`;
  // A table that dotted keys or braces have made cannot have a header too.
  const header = `${tryToml(`${ending}[${table}]`) ? "" : "# "}[${table}]`;
  return ending + `${header}\n${entries}\n`.replaceAll("\n", newline);
}
