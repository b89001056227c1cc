import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import * as v from "valibot";
import { readText, removeFile } from "../os/files.ts";

/**
 * The lines that we have added, the `paths` that some of them stand for, and what the file was before the first: no
 * size means that there was none.
 */
const EXCLUDED = v.object({
  lines: v.array(v.string()),
  paths: v.array(v.string()),
  size: v.optional(v.number()),
  endedOpen: v.boolean(),
});
type Excluded = v.InferOutput<typeof EXCLUDED>;

export const excludeFile = (common: string): string => join(common, "info", "exclude");
const notePath = (common: string): string => join(common, "rimz", "excluded.json");

/** Has Git ignore exactly these paths in all of a repository's checkouts. `common` is its shared Git directory. */
export function excludePaths(common: string, paths: readonly string[]): void {
  exclude(common, paths.map(patternFor), paths);
}

/** The same for lines in the syntax of `.gitignore`. */
export function excludePatterns(common: string, patterns: readonly string[]): void {
  exclude(common, patterns, []);
}

function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[]| $/g, "\\$&")}`;
}

function exclude(common: string, patterns: readonly string[], paths: readonly string[]): void {
  const file = excludeFile(common);
  const text = readText(file) ?? "";
  const present = new Set(text.split(/\r?\n/));
  const added = [...new Set(patterns).difference(present)];
  if (added.length === 0) return;
  const endedOpen = /[^\n]$/.test(text);
  const noted = readExcluded(common) ?? {
    lines: [],
    paths: [],
    size: statSync(file, { throwIfNoEntry: false })?.size,
    endedOpen,
  };
  writeExcluded(common, {
    ...noted,
    lines: [...new Set([...noted.lines, ...added])],
    paths: [...new Set([...noted.paths, ...paths.filter((path) => added.includes(patternFor(path)))])],
  });
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${endedOpen ? "\n" : ""}${added.join("\n")}\n`);
}

export function readExcluded(common: string): Excluded | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), EXCLUDED), readText(notePath(common)));
  return parsed.success ? parsed.output : undefined;
}

export function writeExcluded(common: string, excluded: Excluded | undefined): void {
  if (excluded) writeFileSync(notePath(common), JSON.stringify(excluded), { fsync: false });
  else removeFile(notePath(common));
}
