import { constants } from "node:fs";
import { copyFile, lstat, mkdir, readdir, realpath, symlink } from "node:fs/promises";
import { dirname, isAbsolute, join, normalize } from "node:path";
import { excludePaths } from "../git/exclude.ts";
import { errorCode, errorMessage } from "../os/errors.ts";
import { readText } from "../os/files.ts";
import { isWithin } from "../os/paths.ts";
import type { Repository } from "./repository.ts";

export interface Seeded {
  copied: number;
  linked: number;
  warnings: string[];
}

const MAX_LIST_BYTES = 65_536;

/**
 * Brings the untracked files that `.worktreeinclude` and `.worktreelink` name into a new tree. It never throws.
 * Both lists, and every link on either side, may come from a stranger's commit.
 */
export async function seed(repository: Repository, path: string): Promise<Seeded> {
  const seeder = new Seeder(repository, path);
  await seeder.forEach(".worktreeinclude", (entry) => seeder.include(entry));
  await seeder.forEach(".worktreelink", (entry) => seeder.link(entry));
  return seeder.result;
}

class Seeder {
  readonly result: Seeded = { copied: 0, linked: 0, warnings: [] };
  private readonly root: string;
  private readonly trees: Set<string>;

  constructor(
    private readonly repository: Repository,
    private readonly target: string,
  ) {
    this.root = repository.root;
    this.trees = new Set(repository.linkedTrees().map(({ path }) => path));
  }

  async forEach(list: string, apply: (entry: string) => Promise<void>): Promise<void> {
    const stats = await lstat(join(this.root, list)).catch(() => undefined);
    if (!stats) return;
    await this.attempt(list, async () => {
      if (!stats.isFile() || stats.size > MAX_LIST_BYTES) throw new Error("it is not a plain file of at most 64 KB");
      for (const line of (readText(join(this.root, list)) ?? "").split("\n").map((each) => each.trim())) {
        if (line === "" || line.startsWith("#")) continue;
        await this.attempt(`${line} of ${list}`, async () => {
          if (isAbsolute(line) || line.split("/").includes("..")) throw new Error("it leaves the project");
          await apply(normalize(line).replace(/\/$/, ""));
        });
      }
    });
  }

  async include(pattern: string): Promise<void> {
    const parts = pattern.split("/");
    const firstWild = parts.findIndex((part) => part.includes("*"));
    if (firstWild < 0) return this.copy(pattern);
    // Checked first, so that nothing is even listed beyond a link.
    await this.source(parts.slice(0, firstWild).join("/"));
    // Only `*` is special, so that a route such as `[id]` is a name.
    const glob = new Bun.Glob(pattern.replace(/[\\?[\]{}!]/g, "\\$&"));
    const matches = await Array.fromAsync(glob.scan({ cwd: this.root, dot: true, onlyFiles: false }));
    if (matches.length === 0) throw new Error("nothing matches it");
    for (const match of matches) await this.attempt(match, () => this.copy(match));
  }

  async link(path: string): Promise<void> {
    const source = await this.source(path);
    if (source === this.root || this.isGits(path) || !(await lstat(source)).isDirectory())
      throw new Error("it is not a directory of the project");
    await symlink(source, await this.destination(path));
    excludePaths(this.repository.common, [path]);
    this.result.linked++;
  }

  private async copy(path: string): Promise<void> {
    if (this.isGits(path)) return;
    const stats = await lstat(join(this.root, path));
    if (stats.isSymbolicLink()) throw new Error("it is a symbolic link");
    const source = await this.source(path);
    if (stats.isDirectory()) {
      for (const name of await readdir(source)) await this.attempt(join(path, name), () => this.copy(join(path, name)));
    } else if (stats.isFile()) {
      try {
        await copyFile(source, await this.destination(path), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
        this.result.copied++;
      } catch (error) {
        // It is tracked, and the tree has its own branch's version.
        if (errorCode(error) !== "EEXIST") throw error;
      }
    }
  }

  /** Git's own files, and worktrees that are kept inside the main checkout. */
  private isGits(path: string): boolean {
    const full = join(this.root, path);
    return (
      /(^|\/)\.git(\/|$)/i.test(path) ||
      this.trees.values().some((tree) => isWithin(full, tree) && !isWithin(this.root, tree))
    );
  }

  private async source(path: string): Promise<string> {
    const real = await realpath(join(this.root, path));
    if (!isWithin(real, this.root) || isWithin(real, this.repository.common)) throw new Error("it leaves the project");
    return real;
  }

  /** Makes the directories above `path` in the new tree, through no link. */
  private async destination(path: string): Promise<string> {
    let directory = this.target;
    for (const part of dirname(path).split("/")) {
      directory = join(directory, part);
      const stats = await lstat(directory).catch(() => undefined);
      if (!stats) await mkdir(directory);
      else if (!stats.isDirectory()) throw new Error(`${part} is not a directory in the new tree`);
    }
    return join(this.target, path);
  }

  private async attempt(what: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const known = { ENOENT: "the main checkout does not have it", EEXIST: "the new tree already has it" };
      const reason = known[errorCode(error) as keyof typeof known] ?? errorMessage(error);
      this.result.warnings.push(`skipped ${what}: ${reason}`);
    }
  }
}
