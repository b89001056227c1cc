import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { listDirectory, readText } from "../os/files.ts";

export interface Checkout {
  root: string;
  /** The main checkout of the same repository; `root` itself unless this is a linked worktree. */
  mainRoot: string;
  /** Null while the head is detached. */
  branch: string | null;
}

/** A directory, then its parent, and so on up. */
export function* ancestors(directory: string): Generator<string> {
  for (let current = directory; ; current = dirname(current)) {
    yield current;
    if (current === dirname(current)) return;
  }
}

/** Reads Git's own files, since every command asks this and a fork of `git` would be a tenth of its time. */
export function findCheckout(directory: string): Checkout | undefined {
  for (const root of ancestors(directory)) {
    try {
      const checkout = readCheckout(root);
      if (checkout) return checkout;
    } catch {
      // A `.git` that cannot be read, or that points nowhere, makes no checkout.
    }
  }
  return undefined;
}

/** Where Git keeps what is one checkout's own, and what all of a repository's share. One place for the main checkout. */
export interface GitDirectories {
  own: string;
  common: string;
}

/** By the repository's own records, whether or not a directory is still there. `admin` is its own Git directory. */
export function linkedCheckouts(common: string): { path: string; admin: string }[] {
  return listDirectory(join(common, "worktrees")).flatMap((name) => {
    const admin = join(common, "worktrees", name);
    const dotGit = readText(join(admin, "gitdir"))?.trim();
    return dotGit ? [{ path: dirname(resolve(admin, dotGit)), admin }] : [];
  });
}

/** Each checkout of the repository at `mainRoot`, by its path. No linked tree's `.git` has a say in it. */
export function checkoutsOf(mainRoot: string): Map<string, GitDirectories> {
  const isBare = !existsSync(join(mainRoot, ".git"));
  const main = isBare ? undefined : gitDirectories(mainRoot);
  const common = main?.common ?? mainRoot;
  const checkouts = new Map(linkedCheckouts(common).map(({ path, admin }) => [path, { own: admin, common }]));
  return main ? checkouts.set(mainRoot, main) : checkouts;
}

/** By the checkout's `.git`, which whoever works there can rewrite. */
export function gitDirectories(root: string): GitDirectories {
  const dotGit = join(root, ".git");
  if (!statSync(dotGit, { throwIfNoEntry: false })?.isFile()) return { own: dotGit, common: dotGit };
  const own = resolve(root, (readText(dotGit) ?? "").replace(/^gitdir: /, "").trim());
  const common = readText(join(own, "commondir"));
  return { own, common: common === undefined ? own : realpathSync(resolve(own, common.trim())) };
}

function readCheckout(root: string): Checkout | undefined {
  const { own, common: commonDir } = gitDirectories(root);
  const head = readText(join(own, "HEAD"));
  if (head === undefined) return undefined;
  // A repository in the reftable format keeps `.invalid` here, and its head elsewhere.
  const branch = /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(head)?.[1] ?? null;
  if (commonDir === own) return { root, mainRoot: root, branch };
  // A bare repository has no main checkout, so its own directory stands for one.
  return { root, mainRoot: basename(commonDir) === ".git" ? dirname(commonDir) : commonDir, branch };
}
