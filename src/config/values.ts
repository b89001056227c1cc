import { parse, stringify } from "smol-toml";

export type Table = Record<string, unknown>;

export function parseToml(text: string): Table {
  return parse(text, { integersAsBigInt: "asNeeded" });
}

/** The same, with undefined for a text that is not TOML. */
export function tryToml(text: string): Table | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

/** A value as it is written after `=`. */
export function tomlValue(value: unknown): string {
  // Only inside a mixed array is every kind of value, a table too, written on one line.
  return stringify({ v: [value, 0] }).slice("v = [ ".length, -", 0 ]\n".length);
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(table: unknown, path: readonly string[]): unknown {
  return path.reduce((value, part) => (isTable(value) ? value[part] : undefined), table);
}

/** Sets a value in place, making the tables above it. */
export function putValue(table: Table, path: readonly string[], value: unknown): Table {
  const [part = "", ...rest] = path;
  table[part] = rest.length === 0 ? value : putValue(isTable(table[part]) ? table[part] : {}, rest, value);
  return table;
}

/** Keeps a quotation from the user's file to a size that fits in a message. */
export function clip(text: string): string {
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
