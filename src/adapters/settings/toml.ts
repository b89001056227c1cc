import { parse, TomlError } from "smol-toml";
import { SettingsError } from "../installer.ts";
import { appendItem, removeItem } from "./comma-list.ts";
import { insert, isTable, lineAt, lineEnding, nested, type Path, type Syntax, splice, type Table } from "./syntax.ts";
import { type Place, placesOf } from "./toml-places.ts";

/** The parser's own `patch` is not used: removing one of an array of tables, it drops its neighbours' content. */
export const toml: Syntax = {
  read(text) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const reason = error.message.split("\n", 1)[0]?.replace("Invalid TOML document: ", "");
      throw new SettingsError(`not valid TOML: ${reason}`, error.line);
    }
  },
  lineOf: (text, path) => lineAt(text, placesUnder(text, path)[0]?.start ?? 0),
  add,
  replace(text, path, value) {
    const range = placesUnder(text, path)[0]?.value;
    return range ? splice(text, range, inline(value)) : text;
  },
  remove(text, path) {
    // Measured anew after each cut, because a cut inside an inline table moves its commas.
    const find = (edited: string): Place[] => outermost(placesUnder(edited, path));
    let edited = text;
    for (let left = find(text).length; left > 0; left--) {
      const place = find(edited)[left - 1];
      if (place)
        edited = place.within ? removeItem(edited, place.within.list, place.within.index) : cutLine(edited, place);
    }
    return edited;
  },
};

/** Changes a part of the key at a path, wherever that key is written. */
export function renameKey(text: string, path: Path, from: string, to: string): string {
  return outermost(placesUnder(text, path)).reduceRight((edited, { start, end, value }) => {
    const key = { start, end: value?.start ?? end };
    return splice(edited, key, edited.slice(key.start, key.end).replace(from, to));
  }, text);
}

/** Removes a table's header where no key stands under it. The tables below it need none. */
export function dropBareHeader(text: string, path: Path): string {
  const places = placesOf(text);
  const at = places.findIndex((place) => !place.value && Bun.deepEquals(place.path, path));
  const header = places[at];
  return header && !places[at + 1]?.value ? cutLine(text, header) : text;
}

export function appendLines(text: string, lines: readonly string[]): string {
  const eol = lineEnding(text);
  return (text && !text.endsWith("\n") ? text + eol : text) + lines.join(eol) + eol;
}

function add(text: string, path: Path, value: unknown): string {
  const places = placesOf(text);
  const parent = path.slice(0, -1);
  const holder = places.findLast((place) => place.holds && startsWith(parent, place.path));
  if (holder?.holds) {
    const [key, ...below] = path.slice(holder.path.length);
    const item = nested(below, value);
    return appendItem(text, holder.holds, () => (typeof key === "string" ? pair([key], item) : inline(item)));
  }
  const blank = text ? [""] : [];
  if (typeof path.at(-1) === "number") {
    const rows = Object.entries(value as Table).map(([key, item]) => pair([key], item));
    return appendLines(text, [...blank, `[[${dotted(parent)}]]`, ...rows]);
  }

  // A table is defined once, by a header or by dotted keys, and a new key has to go there.
  const definition = places.find(
    (place) => startsWith(place.path, parent) && sectionOf(places, place).length <= parent.length,
  );
  if (!definition) return appendLines(text, [...blank, `[${dotted(parent)}]`, pair(path.slice(-1), value)]);
  const row = pair(path.slice(sectionOf(places, definition).length), value);
  const at = text.indexOf("\n", definition.end) + 1;
  return at ? insert(text, at, row + lineEnding(text)) : appendLines(text, [row]);
}

/** The path of the header that a place stands under, or is. */
function sectionOf(places: readonly Place[], { start }: Place): Path {
  return places.findLast((place) => !place.value && place.start <= start)?.path ?? [];
}

/** Takes a header with the blank line above it. A comment at the end of the line stays. */
function cutLine(text: string, place: Place): string {
  const after = /^[ \t]*(\r?\n|$)/.exec(text.slice(place.end));
  if (!after) return splice(text, place);
  const before = text.slice(0, text.lastIndexOf("\n", place.start) + 1);
  return (place.value ? before : before.replace(/(?<=^|\n)\r?\n$/, "")) + text.slice(place.end + after[0].length);
}

function placesUnder(text: string, path: Path): Place[] {
  return placesOf(text).filter((place) => startsWith(place.path, path));
}

function outermost(places: readonly Place[]): Place[] {
  return places.filter((place) => !places.some(({ start, end }) => start < place.start && place.end <= end));
}

function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((key, depth) => path[depth] === key);
}

function dotted(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(`${key}`) ? key : JSON.stringify(key))).join(".");
}

function pair(path: Path, value: unknown): string {
  return `${dotted(path)} = ${inline(value)}`;
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isTable(value)) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, item]) => pair([key], item))
    .join(", ")} }`;
}
