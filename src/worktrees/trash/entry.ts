import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { writeFileSync } from "atomically";
import * as v from "valibot";
import { UserError } from "../../os/errors.ts";
import { listDirectory } from "../../os/files.ts";
import { type LinkedTree, MarkSchema, type Repository, readJson } from "../repository.ts";
import { erase } from "./files.ts";

export const KEEP_MS = 30 * 86_400_000;

const EntrySchema = v.object({
  id: v.string(),
  mark: MarkSchema,
  path: v.string(),
  admin: v.string(),
  head: v.object({ branch: v.nullable(v.string()), commit: v.optional(v.string()) }),
  /** Where the tree's own branch was, and its Git settings. */
  branchTip: v.optional(v.string()),
  branchSettings: v.array(v.tuple([v.string(), v.string()])),
  dropsBranch: v.boolean(),
  removedAt: v.number(),
  /** The size of the tree that was removed, and of what is kept of it. */
  bytes: v.number(),
  keptBytes: v.number(),
  /** The wholly ignored directories, which are not kept. */
  leftOut: v.array(v.string()),
});

/** A removed tree. Its directory also holds the parts that `entryPaths` names. */
export type Entry = v.InferOutput<typeof EntrySchema>;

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

/** Undefined where the record is missing or damaged, so that one entry's trouble is no other's. */
export function readEntry(directory: string): Entry | undefined {
  try {
    return readJson(entryPaths(directory).record, EntrySchema);
  } catch {
    return undefined;
  }
}

/** For the removal that wrote it, which takes a missing record as leave to delete the snapshot. A damaged one throws. */
export function readOwnEntry(directory: string): Entry | undefined {
  const { record } = entryPaths(directory);
  const entry = readJson(record, EntrySchema);
  if (entry || !existsSync(record)) return entry;
  throw new UserError("failed", `a removal was cut short, and its record ${record} is damaged`, {
    fix: `copy ${directory} to a safe place, then delete that record, and the removal is undone`,
  });
}

/** The directories whose record cannot be read. They never expire. */
export function damagedEntries({ trashDirectory }: Repository): string[] {
  return entryDirectories(trashDirectory).filter((each) => existsSync(entryPaths(each).record) && !readEntry(each));
}

function entryDirectories(trashDirectory: string): string[] {
  return listDirectory(trashDirectory).map((id) => join(trashDirectory, id));
}

export function writeEntry(directory: string, entry: Entry): void {
  writeFileSync(entryPaths(directory).record, JSON.stringify(entry));
}

/** Newest first. */
export function trashEntries({ trashDirectory }: Repository): Entry[] {
  return entryDirectories(trashDirectory)
    .flatMap((directory) => readEntry(directory) ?? [])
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

/** The directories of a repository's entries that have had their time. */
export function expiredEntries(trashDirectory: string): string[] {
  return entryDirectories(trashDirectory).filter(
    (each) => Date.now() - (readEntry(each)?.removedAt ?? Infinity) > KEEP_MS,
  );
}

export async function emptyExpired(repository: Repository): Promise<void> {
  for (const directory of expiredEntries(repository.trashDirectory)) await deleteEntry(repository, directory);
}
