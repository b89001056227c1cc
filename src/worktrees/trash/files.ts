import * as fs from "node:fs";
import { rm } from "node:fs/promises";
import { errorCode } from "../../os/errors.ts";
import { ifPresent } from "../../os/files.ts";

// A file's name need not be UTF-8, so below a root, a path here is a string of its bytes, as `latin1` reads them.

/** What to do with a file or a directory: `repositories` keeps only the Git repositories inside a directory. */
export type Choice = (path: string, stats: fs.Stats) => "keep" | "drop" | "repositories";

export interface Sizes {
  bytes: number;
  keptBytes: number;
}

function under(root: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(root), Buffer.from(`/${path}`, "latin1")]);
}

function namesIn(directory: Buffer): string[] {
  return fs.readdirSync(directory, { encoding: "buffer" }).map((name) => Buffer.from(name).toString("latin1"));
}

/**
 * Makes `to` hold what `choose` keeps of `from`, with modes and times. A file is hard-linked where it can be, so a
 * large one costs neither time nor space. Links are never followed. Sockets and pipes hold nothing, and are skipped.
 */
export function mirror(from: string, to: string, choose: Choice = () => "keep"): Sizes {
  const sizes = { bytes: 0, keptBytes: 0 };
  const visit = (path: string, within: "chosen" | "searched" | "repository"): void => {
    const [source, target] = [under(from, path), under(to, path)];
    const stats = fs.lstatSync(source);
    const choice = within === "repository" ? "keep" : within === "searched" ? "repositories" : choose(path, stats);
    if (stats.isFile()) sizes.bytes += stats.size;
    if (stats.isDirectory()) {
      if (choice === "drop") return;
      const names = namesIn(source);
      const isRepository = choice === "repositories" && names.includes(".git");
      const inner = isRepository ? "repository" : choice === "repositories" ? "searched" : within;
      if (inner !== "searched") fs.mkdirSync(target, { recursive: true });
      for (const name of names) visit(path === "" ? name : `${path}/${name}`, inner);
      if (inner !== "searched") fs.chmodSync(target, stats.mode);
    } else if (choice === "keep" && stats.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(source, { encoding: "buffer" }), target);
    } else if (choice === "keep" && stats.isFile()) {
      sizes.keptBytes += stats.size;
      duplicate(source, target, stats);
    }
  };
  visit("", "chosen");
  return sizes;
}

function duplicate(source: Buffer, target: Buffer, { atime, mtime, nlink }: fs.Stats): void {
  try {
    // A file that has another name could be changed through that one.
    if (nlink === 1) {
      fs.linkSync(source, target);
      return;
    }
  } catch {
    // It is another file system, or one without hard links.
  }
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(target, atime, mtime);
  const copy = fs.openSync(target, "r");
  try {
    // The original is about to be deleted.
    fs.fsyncSync(copy);
  } finally {
    fs.closeSync(copy);
  }
}

/** Calls `change` on a directory and on each one below it, parents first. */
function eachDirectory(root: string, change: (directory: Buffer, path: string) => void, path = ""): void {
  const directory = under(root, path);
  if (!ifPresent(() => fs.lstatSync(directory))?.isDirectory()) return;
  change(directory, path);
  for (const name of namesIn(directory)) eachDirectory(root, change, `${path}/${name}`.replace(/^\//, ""));
}

export function copyDirectoryModes(from: string, to: string): void {
  eachDirectory(from, (directory, path) => fs.chmodSync(under(to, path), fs.lstatSync(directory).mode));
}

export function makeWritable(root: string): void {
  eachDirectory(root, (directory) => fs.chmodSync(directory, 0o700));
}

export async function erase(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return;
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(errorCode(error) ?? "")) throw error;
    // Some tools, such as Go, make their directories read-only.
    makeWritable(path);
    await rm(path, { recursive: true, force: true });
  }
}
