import { declarationOf, KEY_NAMES, type KeyName } from "./keys.ts";
import { tomlValue } from "./values.ts";

/** The files that keys are routed to, and the leading part of a key's name that each leaves unwritten. */
const IMPLIED = { config: [], theme: [], loop: ["loop"] } satisfies Record<string, string[]>;

export type KeyFile = keyof typeof IMPLIED;
export const KEY_FILES = Object.keys(IMPLIED) as KeyFile[];

/** The file that holds a key, and the key's path inside that file. */
export function placeOf(name: string): { file: KeyFile; path: string[] } {
  const parts = name.split(".");
  const file = KEY_FILES.find((candidate) => candidate === parts[0]) ?? "config";
  return { file, path: parts.slice(IMPLIED[file].length) };
}

/** The name of what a file holds at a path. A part that is not a bare TOML key stays quoted, and so names no key. */
export function nameAt(file: KeyFile, path: readonly string[]): string {
  return dottedKey([...IMPLIED[file], ...path]);
}

export function dottedKey(path: readonly string[]): string {
  return path.map((part) => (/^[\w-]+$/.test(part) ? part : JSON.stringify(part))).join(".");
}

export function keysIn(file: KeyFile): KeyName[] {
  return KEY_NAMES.filter((name) => placeOf(name).file === file);
}

/** The header that a key is written under, without its brackets. Empty for a key at the top of its file. */
export function tableOf(name: KeyName): string {
  return placeOf(name).path.slice(0, -1).join(".");
}

/** The line that sets a key to its example, under its table's header. */
export function exampleLine(name: string): string {
  return `${placeOf(name).path.at(-1)} = ${tomlValue(declarationOf(name)?.example)}`;
}
