import { join } from "node:path";
import { listDirectory } from "../os/files.ts";
import { readOwnFile } from "../worktrees/board.ts";
import type { Cohort } from "./cohort.ts";

const MOST_FILES = 50;
const MOST_DEPTH = 4;

/**
 * The files that match a team's scratch patterns. Each is taken from the top of the checkout, since one that Git would
 * match at any depth would have us search `node_modules`.
 */
export function memoryOf({ checkout, rules }: Cohort) {
  const patterns = rules.scratchFiles.filter((pattern) => !pattern.startsWith("!"));
  const paths = patterns.flatMap((pattern) => {
    const parts = pattern.replace(/\/$/, "/*").split("/");
    return expand(checkout, parts.filter((part) => part !== "" && part !== "..").slice(0, MOST_DEPTH));
  });
  return [...new Set(paths)].slice(0, MOST_FILES).flatMap((path) => {
    const file = attempt(() => readOwnFile(path));
    return file ? { path, lines: countLines(file.bytes), modified_at: new Date(file.modifiedAt).toISOString() } : [];
  });
}

function expand(directory: string, [part, ...rest]: string[]): string[] {
  if (part === undefined) return [directory];
  const glob = /[*?[\\]/.test(part) ? new Bun.Glob(part) : undefined;
  const names = glob ? (attempt(() => listDirectory(directory)) ?? []).filter((name) => glob.match(name)) : [part];
  return names
    .sort()
    .slice(0, MOST_FILES)
    .flatMap((name) => expand(join(directory, name), rest));
}

/** What cannot be read is not listed. */
function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function countLines(bytes: Buffer): number {
  let lines = bytes.length > 0 && bytes.at(-1) !== 10 ? 1 : 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  return lines;
}
