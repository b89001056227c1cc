import { errorMessage } from "../../os/errors.ts";
import { SettingsError } from "../installer.ts";

export type Path = readonly (string | number)[];
export type Table = Record<string, unknown>;

export interface Range {
  start: number;
  end: number;
}

/** Reads and edits one file format. An edit leaves every byte alone that is not part of its value. */
export interface Syntax {
  /** Throws a `SettingsError` on text that is not in this format. */
  read(text: string): Table;
  /** Where the value at a path is written. */
  lineOf(text: string, path: Path): number;
  /** Adds a key that is not there, or an item at the index after an array's last. Missing parents are made. */
  add(text: string, path: Path, value: unknown): string;
  replace(text: string, path: Path, value: string | boolean): string;
  remove(text: string, path: Path): string;
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce((value, key) => (value as Table | undefined)?.[key], data);
}

/** The value inside the tables and arrays that the path names. */
export function nested(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

/** For a reader that needs no editor, and is as strict as the agent's own. */
export function parseSettings(format: string, parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    throw new SettingsError(`not valid ${format}: ${errorMessage(error).replace(/^\w+ Parse error: /, "")}`);
  }
}

/** Adds or replaces one value. It refuses where that would overwrite something that is not a table on the way. */
export function putSetting(syntax: Syntax, text: string, path: Path, value: string | boolean): string {
  const data = syntax.read(text);
  for (let depth = 1; depth < path.length; depth++) {
    const above = path.slice(0, depth);
    const holder = valueAt(data, above);
    if (holder !== undefined && !isTable(holder)) {
      throw new SettingsError(`${above.at(-1)} does not hold keys and values`, syntax.lineOf(text, above));
    }
  }
  const edited = valueAt(data, path) === undefined ? syntax.add(text, path, value) : syntax.replace(text, path, value);
  if (valueAt(syntax.read(edited), path) !== value) throw new SettingsError("laid out in a way that RimZ cannot edit");
  return edited;
}

/** Removes the table or array at a path if it holds nothing. */
export function prune(syntax: Syntax, text: string, path: Path): string {
  const value = valueAt(syntax.read(text), path);
  const isEmpty = (isTable(value) || Array.isArray(value)) && Object.keys(value).length === 0;
  return isEmpty ? syntax.remove(text, path) : text;
}

export function splice(text: string, { start, end }: Range, content = ""): string {
  return text.slice(0, start) + content + text.slice(end);
}

export function insert(text: string, at: number, content: string): string {
  return splice(text, { start: at, end: at }, content);
}

export function lineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
