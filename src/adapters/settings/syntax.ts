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
  replace(text: string, path: Path, value: string): string;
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
