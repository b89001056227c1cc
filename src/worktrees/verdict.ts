import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DONE } from "../definitions/names.ts";
import type { Git } from "../git/git.ts";
import { isDirtyThroughout, isMidOperation } from "../git/status.ts";
import { listDirectory } from "../os/files.ts";
import { isWithin } from "../os/paths.ts";
import { readBoard, stageIn } from "./board.ts";
import type { Landing } from "./landing.ts";
import type { Repository, Tree } from "./repository.ts";

/** Who is in a tree, as its room knows. */
export interface Usage {
  agents: { id: string; handle: string }[];
  panes: string[];
  /** Why higher features still need it. */
  holds: string[];
  /** A launch has been given it, and its agents have not arrived yet. */
  awaited: boolean;
}

export interface Reason {
  code: "locked" | "in_use" | "held" | "uncommitted_changes" | "unlanded" | "unknown" | "recent";
  text: string;
}

/** `automatic` is for whatever the user did not ask of this very tree. `forced` heeds only a lock. */
export type Mode = "automatic" | "asked" | "forced";

const DAY_MS = 86_400_000;

/** The reasons that still count for a tree whose own work has just ended, where its youth says nothing. */
export function beyondYouth(reasons: Reason[]): Reason[] {
  return reasons.filter(({ code }) => code !== "recent");
}

/** Whether a forced removal may be offered: all that is at stake is work that the trash keeps, and nobody needs it. */
export function mayOfferForce(reasons: Reason[]): boolean {
  return reasons.length > 0 && !reasons.some(({ code }) => code === "in_use" || code === "locked" || code === "held");
}

export function holdersOf({ agents, panes, awaited }: Usage): string[] {
  return [...agents.map(({ handle }) => handle), ...panes.map((id) => `pane ${id}`), ...(awaited ? ["a launch"] : [])];
}

/** All that speaks against removing a tree, weightiest first. It looks afresh. */
export async function reasonsToKeep(
  repository: Repository,
  tree: Tree,
  { landing, usage, mode }: { landing: Landing; usage: Usage; mode: Mode },
): Promise<Reason[]> {
  const { path, admin, mark } = tree;
  const reasons: Reason[] = [];
  const keep = (code: Reason["code"], text: string) => reasons.push({ code, text });
  if (existsSync(join(admin, "locked"))) keep("locked", "it is locked with `git worktree lock`");
  const inner = repository.linkedTrees().find((other) => other.admin !== admin && isWithin(other.path, path));
  if (inner && existsSync(inner.path)) keep("locked", `the worktree ${inner.path} is inside it`);
  if (mode === "forced") return reasons;

  const holders = holdersOf(usage);
  if (holders.length > 0) keep("in_use", `it is in use by ${holders.join(", ")}`);
  if (mode === "automatic") {
    for (const hold of usage.holds) keep("held", hold);
    const board = boardHold(path);
    if (board !== undefined) keep("held", board);
    // Its disk may only be unmounted.
    if (!existsSync(path)) keep("unknown", "its directory is missing");
  }

  const git = repository.gitIn(tree);
  const dirty =
    existsSync(path) && (existsSync(join(path, ".git")) ? await isDirtyThroughout(git).catch(() => null) : null);
  if (dirty) keep("uncommitted_changes", "it has uncommitted changes");
  if (dirty === null) keep("unknown", "Git cannot read its status");
  if (isMidOperation(admin)) keep("uncommitted_changes", "a rebase, merge or cherry-pick is under way");

  const { commit } = await landing.headOf(tree);
  const landed = await landing.hasLanded(commit, mark);
  if (landed === false) keep("unlanded", "it has commits that have not landed");
  if (landed === null) keep("unknown", "Git cannot tell whether its work has landed");
  for (const module of submodules(join(admin, "modules"))) {
    const unpushed = ["rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags"];
    if ((await repository.git.ask([`--git-dir=${module}`, `--work-tree=${dirname(module)}`, ...unpushed])) !== "")
      keep("unlanded", `its submodule ${basename(module)} has commits or stashes that are nowhere else`);
  }

  if (mode === "automatic" && reasons.length === 0 && (await isRecent(git, tree, commit)))
    keep("recent", "it is under a day old, and no work has landed from it since");
  return reasons;
}

async function isRecent(git: Git, { mark }: Tree, tip: string | undefined): Promise<boolean> {
  if (Date.now() - (mark.restoredAt ?? 0) < DAY_MS) return true;
  if (Date.now() - mark.createdAt >= DAY_MS) return false;
  // A tree that only caught up with its base has moved too, so its own record must show a commit.
  const moves = await git.ask(["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "HEAD", "--"]);
  return tip === mark.baseCommit || !/^(commit|cherry-pick|revert|am)\b/m.test(moves ?? "");
}

/** A board is work under way until it says otherwise. */
function boardHold(path: string): string | undefined {
  const stage = stageOf(path);
  if (stage !== undefined) return stage === DONE ? undefined : `its board is at ${stage}`;
  return readBoard(path).trim() === "" ? undefined : "its board has no stage yet";
}

/** The stage on a team's board, without its owner. */
export function stageOf(path: string): string | undefined {
  try {
    return stageIn(readBoard(path))?.name;
  } catch {
    return "a stage that cannot be read";
  }
}

/** The repositories of a tree's submodules, which live and die with the tree's Git directory. */
function submodules(directory: string): string[] {
  return listDirectory(directory)
    .map((name) => join(directory, name))
    .flatMap((path) =>
      existsSync(join(path, "HEAD")) ? [path, ...submodules(join(path, "modules"))] : submodules(path),
    );
}
