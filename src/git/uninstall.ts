import { existsSync, lstatSync, readFileSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import { ifPresent, listDirectory, removeFile } from "../os/files.ts";
import { excludeFile, readExcluded, writeExcluded } from "./exclude.ts";
import type { CheckoutGit } from "./git.ts";

/** Our lines of `info/exclude`, by whether each still hides something in one of these checkouts. */
export async function ourExcludes(common: string, checkouts: readonly CheckoutGit[]) {
  const found = { idle: [] as string[], needed: [] as string[] };
  for (const line of readExcluded(common)?.lines ?? []) {
    const args = ["ls-files", "--others", "--ignored", "--directory", "--no-empty-directory", `--exclude=${line}`];
    const hidden = await Promise.all(checkouts.filter(({ cwd }) => existsSync(cwd)).map((git) => git.text(args)));
    found[hidden.some(Boolean) ? "needed" : "idle"].push(line);
  }
  return found;
}

export function unexclude(common: string, patterns: readonly string[]): void {
  const excluded = readExcluded(common);
  if (!excluded) return;
  const file = excludeFile(common);
  const left = excluded.lines.filter((line) => !patterns.includes(line));
  // As bytes, since the user's own patterns need not be UTF-8.
  const before = ifPresent(() => readFileSync(file, "latin1"));
  const lines = before?.split(/(?<=\n)/) ?? [];
  for (const ours of patterns.map((pattern) => Buffer.from(pattern).toString("latin1"))) {
    const at = lines.findLastIndex((line) => line.replace(/\r?\n$/, "") === ours);
    if (at >= 0) lines.splice(at, 1);
  }
  const text = lines.join("");
  const { size, endedOpen } = excluded;
  const after = left.length === 0 && endedOpen && text.length === (size ?? 0) + 1 ? text.replace(/\n$/, "") : text;
  if (size === undefined && after === "") removeFile(file);
  else if (before !== undefined && after !== before) writeFileSync(file, Buffer.from(after, "latin1"));
  writeExcluded(common, left.length > 0 ? { ...excluded, lines: left } : undefined);
}

/** Removes our folder in a Git directory, if no more than its lock is left. */
export function leaveRepository(common: string): void {
  const lock = join(common, "rimz", "lock");
  if (!ifPresent(() => lstatSync(dirname(lock)))?.isDirectory()) return;
  if (listDirectory(dirname(lock)).some((name) => name !== "lock")) return;
  removeFile(lock);
  rmdirSync(dirname(lock));
}
