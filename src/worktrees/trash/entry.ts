import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { writeFileSync } from "atomically";
import type { Head } from "../../git/refs.ts";
import { listDirectory, readText } from "../../os/files.ts";
import type { LinkedTree, Mark, Repository } from "../repository.ts";
import { erase } from "./files.ts";

export const KEEP_MS = 30 * 86_400_000;

/** A removed tree. Its directory also holds the parts that `entryPaths` names. */
export interface Entry {
  id: string;
  mark: Mark;
  path: string;
  admin: string;
  head: Head;
  /** Where the tree's own branch was, and its Git settings. */
  branchTip: string | undefined;
  branchSettings: [string, string][];
  dropsBranch: boolean;
  removedAt: number;
  /** The size of the tree that was removed, and of what is kept of it. */
  bytes: number;
  keptBytes: number;
  /** The wholly ignored directories, which are not kept. */
  leftOut: string[];
}

export function entryPaths(directory: string) {
  return {
    /** Written last: without it, the rest is a snapshot that was cut short. */
    record: join(directory, "entry.json"),
    /** The files that Git cannot bring back. */
    files: join(directory, "files"),
    /** The names of those that it can, each ended by a zero byte. */
    unchanged: join(directory, "unchanged"),
    /** The tree's Git directory: its index, a rebase under way, its submodules. */
    admin: join(directory, "admin"),
    /** What was staged. */
    staged: join(directory, "staged.pack"),
  };
}

/** Under this, refs keep Git from collecting an entry's commits. */
export function refPrefix(directory: string): string {
  return `refs/rimz/trash/${basename(directory)}`;
}

export function readEntry(directory: string): Entry | undefined {
  const text = readText(entryPaths(directory).record);
  return text ? JSON.parse(text) : undefined;
}

export function writeEntry(directory: string, entry: Entry): void {
  writeFileSync(entryPaths(directory).record, JSON.stringify(entry));
}

/** Newest first. */
export function trashEntries({ trashDirectory }: Repository): Entry[] {
  return listDirectory(trashDirectory)
    .flatMap((id) => readEntry(join(trashDirectory, id)) ?? [])
    .sort((a, b) => b.removedAt - a.removedAt);
}

export async function deleteEntry({ git }: Repository, directory: string): Promise<void> {
  await erase(entryPaths(directory).record);
  const input = await git.text(["for-each-ref", "--format=delete %(refname)", refPrefix(directory)]);
  if (input) await git.text(["update-ref", "--stdin"], { input: `${input}\n` });
  await erase(directory);
}

/** Deletes a tree's Git directory, unless another tree has come to own it after an interruption. */
export async function unregister(repository: Repository, { admin, path }: Omit<LinkedTree, "mark">): Promise<void> {
  const owner = repository.linkedTrees().find((tree) => tree.admin === admin)?.path ?? path;
  if (owner === path && !existsSync(join(path, ".git"))) await erase(admin);
}

export async function emptyExpired(repository: Repository): Promise<void> {
  for (const { id, removedAt } of trashEntries(repository))
    if (Date.now() - removedAt > KEEP_MS) await deleteEntry(repository, join(repository.trashDirectory, id));
}
