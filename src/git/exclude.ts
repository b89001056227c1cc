import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../os/files.ts";

/** Has Git ignore exactly these paths in all of a repository's checkouts. `common` is its shared Git directory. */
export function excludePaths(common: string, paths: readonly string[]): void {
  excludePatterns(
    common,
    paths.map((path) => `/${path.replace(/[\\*?[]| $/g, "\\$&")}`),
  );
}

/** The same for lines in the syntax of `.gitignore`. */
export function excludePatterns(common: string, patterns: readonly string[]): void {
  const file = join(common, "info", "exclude");
  const text = readText(file) ?? "";
  const present = new Set(text.split(/\r?\n/));
  const lines = new Set(patterns).difference(present);
  if (lines.size === 0) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${/[^\n]$/.test(text) ? "\n" : ""}${[...lines].join("\n")}\n`);
}
