import { KEY_NAMES, type KeyName } from "./keys.ts";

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
  return [...IMPLIED[file], ...path].map((part) => (/^[\w-]+$/.test(part) ? part : JSON.stringify(part))).join(".");
}

export function keysIn(file: KeyFile): KeyName[] {
  return KEY_NAMES.filter((name) => placeOf(name).file === file);
}
