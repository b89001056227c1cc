import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readExcluded } from "../../git/exclude.ts";
import { type CheckoutGit, type Git, SLOW } from "../../git/git.ts";
import type { Head } from "../../git/refs.ts";
import { OUTSIDE_SUBMODULES } from "../../git/status.ts";
import { entryPaths, refPrefix } from "./entry.ts";

const BYTES = { ...SLOW, encoding: "latin1" } as const;
const MAX_COMMITS = 2000;

export interface Survey {
  /** Tracked files that Git can write again just as they are, and whether each is executable. */
  unchanged: Map<string, boolean>;
  ignoredDirectories: Set<string>;
}

/** What need not be kept of a checkout. Whatever this does not name is kept, so a doubt costs only space. */
export async function survey(git: CheckoutGit): Promise<Survey> {
  const all = ["--ignored=matching", "--untracked-files=all", OUTSIDE_SUBMODULES];
  const [tracked, status] = await Promise.all([
    // A filter, such as one that strips a notebook's output, hides content from Git. LFS has its own store.
    git.list(["ls-files", "-z", "-v", "--stage", "--", ":(attr:!filter)", ":(attr:filter=lfs)"], BYTES),
    // `matching` names a directory only if a rule ignores it, and not if it merely holds nothing but a `.env`.
    git.list(["status", "-z", "--porcelain", "--no-renames", ...all], BYTES),
  ]);
  const unchanged = new Map<string, boolean>();
  for (const row of tracked) {
    // Another letter than H is a file whose changes Git was told to overlook.
    const [, mode, path] = /^H 100(644|755) \w+ 0\t(.*)$/s.exec(row) ?? [];
    if (path !== undefined) unchanged.set(path, mode === "755");
  }
  for (const row of status) unchanged.delete(row.slice(3));
  const ignored = status.filter((row) => row.startsWith("!! ") && row.endsWith("/"));
  const directories = ignored.map((row) => row.slice(3, -1));
  return { unchanged, ignoredDirectories: await ignoredByUser(git, directories) };
}

/** A line of ours hides a link or a team's notes from Git. Only the user's rules say that a directory can be remade. */
async function ignoredByUser(git: CheckoutGit, directories: string[]): Promise<Set<string>> {
  const lines = readExcluded(git.directories.common)?.lines ?? [];
  if (lines.length === 0 || directories.length === 0) return new Set(directories);
  const ours = new Set(lines.map((line) => Buffer.from(line).toString("latin1").replace(/ +$/, "")));
  // The dot keeps a name that starts with a colon from being read as a pathspec's magic.
  const input = directories.map((name) => `./${name}\0`).join("");
  const { stdout } = await git.run(["check-ignore", "-z", "--verbose", "--no-index", "--stdin"], { ...BYTES, input });
  const theirs = new Set<string>();
  for (const [, source = "", pattern = "", name = ""] of stdout.matchAll(/([^\0]*)\0\d*\0([^\0]*)\0\.\/([^\0]*)\0/g))
    if (!source.endsWith("info/exclude") || !ours.has(pattern.replace(/ +$/, ""))) theirs.add(name);
  return theirs;
}

/** Packs the staged content into the trash, since Git collects it once no index names it. */
export async function packStaged(git: Git, admin: string, head: Head, entry: string): Promise<void> {
  const ids = async (args: string[], field: number) =>
    new Set(
      (await git.list([`--git-dir=${admin}`, ...args], BYTES))
        .filter((row) => !row.startsWith("160000"))
        .map((row) => row.split(/\s/)[field]),
    );
  const staged = await ids(["ls-files", "-z", "--stage"], 1);
  const committed = head.commit ? await ids(["ls-tree", "-z", "-r", head.commit], 2) : new Set();
  const input = [...staged.difference(committed)].map((id) => `${id}\n`).join("");
  if (input === "") return;
  // Given a name instead, Git would rename the pack into place, which fails from one file system to another.
  await git.text(["pack-objects", "-q", "--stdout"], { ...SLOW, input, outputFile: entryPaths(entry).staged });
}

/** Puts a ref on each commit that only the tree knows of: in its reflog, a rebase, an autostash or a bisection. */
export async function pinCommits(git: Git, admin: string, tips: Record<string, string | undefined>, entry: string) {
  const mentioned = new Set(textsOf(admin).flatMap((text) => text.match(/\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g) ?? []));
  const input = [...mentioned].map((id) => `${id}\n`).join("");
  const objects = await git.list(["cat-file", "--batch-check=%(objecttype) %(objectname)"], { input });
  const commits = objects.flatMap((row) => /^commit (\w+)$/.exec(row)?.[1] ?? []).slice(-MAX_COMMITS);
  const others = commits.length > 0 ? await git.list(["merge-base", "--independent", ...commits], SLOW) : [];
  const named = [...Object.entries(tips), ...others.filter((id) => !Object.values(tips).includes(id)).entries()];
  const updates = named.map(([name, id]) => (id ? `update ${refPrefix(entry)}/${name} ${id}\n` : ""));
  await git.text(["update-ref", "--stdin"], { input: updates.join("") });
}

function textsOf(directory: string): string[] {
  return readdirSync(directory).flatMap((name) => {
    const path = join(directory, name);
    if (/^(modules|index|sharedindex\..*)$/.test(name)) return [];
    const stats = lstatSync(path);
    return stats.isDirectory() ? textsOf(path) : stats.isFile() ? [readFileSync(path, "latin1")] : [];
  });
}
