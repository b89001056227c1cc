import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { NEWLINE } from "../os/lines.ts";
import type { CheckoutGit, Git } from "./git.ts";
import { provesLanded } from "./landed.ts";
import { Refs, trunkCandidates } from "./refs.ts";
import { isDirty, isMidOperation, OUTSIDE_SUBMODULES } from "./status.ts";

/** How a checkout stands to the trunk. */
export interface GitStanding {
  ahead: number;
  behind: number;
  /** Lines since the merge base, with uncommitted and untracked work. */
  added: number;
  removed: number;
  dirty: boolean;
  /** Its commits are in the trunk, and it is not simply at the trunk's tip. */
  landed: boolean;
  onTrunk: boolean;
  /** A rebase, a merge or a cherry-pick is under way. */
  midOperation: boolean;
}

export interface Reading {
  standing: GitStanding;
  /** The head and the trunk. While they stay, so does all that compares the two. */
  commits: string;
  base: string;
  branch: string | null;
}

/** Beyond these, untracked files are taken for data or build output, and their lines are not counted. */
const MAX_UNTRACKED_FILES = 500;
const MAX_UNTRACKED_BYTES = 256_000;

/** Whether the checkout holds nothing that the trunk lacks. */
export function isFinished(standing: GitStanding | undefined): boolean {
  return standing?.landed === true && !standing.dirty && !standing.midOperation;
}

/** Undefined where there is no commit or no trunk to compare. */
export async function readStanding(
  git: CheckoutGit,
  trunkName: string | undefined,
  last?: Reading,
): Promise<Reading | undefined> {
  const { own } = git.directories;
  const refs = await Refs.read(git, trunkCandidates(trunkName));
  const [head, trunk] = [await refs.head(git, own), refs.trunk(trunkName)];
  if (head.commit === undefined || !trunk) return undefined;
  const commits = `${trunk.commit}...${head.commit}`;
  const { base, ...history } =
    last?.commits === commits ? { ...last.standing, base: last.base } : await compare(git, head.commit, trunk.commit);

  const dirty = await isDirty(git);
  // `git diff` would rewrite the index.
  const diff = ["diff-index", "-M", "--shortstat", OUTSIDE_SUBMODULES, base, "--"];
  const summary = dirty || history.ahead > 0 ? await git.text(diff) : "";
  const count = (what: string): number => Number(new RegExp(`(\\d+) ${what}`).exec(summary)?.[1] ?? 0);
  const standing = {
    ...history,
    added: count("insertion") + (dirty ? await untrackedLines(git) : 0),
    removed: count("deletion"),
    dirty,
    onTrunk: trunk.name === `refs/heads/${head.branch}`,
    midOperation: isMidOperation(own),
  };
  return { standing, commits, base, branch: head.branch };
}

async function compare(git: Git, tip: string, trunk: string) {
  if (tip === trunk) return { ahead: 0, behind: 0, landed: false, base: tip };
  const counts = await git.text(["rev-list", "--left-right", "--count", `${trunk}...${tip}`, "--"]);
  const [behind = 0, ahead = 0] = counts.split("\t").map(Number);
  if (ahead === 0) return { ahead, behind, landed: true, base: tip };
  const base = (await git.ask(["merge-base", trunk, tip])) ?? trunk;
  return { ahead, behind, landed: await provesLanded(git, tip, trunk), base };
}

async function untrackedLines(git: Git): Promise<number> {
  const names = (await git.text(["ls-files", "-z", "--others", "--exclude-standard"])).split("\0", MAX_UNTRACKED_FILES);
  let lines = 0;
  for (const path of names.map((name) => join(git.cwd, name))) {
    const stats = await lstat(path).catch(() => undefined);
    if (!stats?.isFile() || stats.size > MAX_UNTRACKED_BYTES) continue;
    const bytes = await readFile(path).catch(() => undefined);
    if (!bytes?.length || bytes.includes(0)) continue;
    for (let at = 0; at < bytes.length; at = bytes.indexOf(NEWLINE, at) + 1 || bytes.length) lines++;
  }
  return lines;
}
