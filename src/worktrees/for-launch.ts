import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { Refs } from "../git/refs.ts";
import { UserError } from "../os/errors.ts";
import { shellLine } from "../os/shell.ts";
import { type Created, createInTurn, prepare, type TreeRequest } from "./create.ts";
import { laneOf } from "./name.ts";
import { type FetchedPull, namePull, pullBranch } from "./pull-request.ts";
import type { LinkedTree, Repository, Tree } from "./repository.ts";
import { checkoutOf } from "./taken.ts";
import { inTurn } from "./turn.ts";

/** The answer is no unless the user says yes. Without a terminal, `refusal` is the error. */
export interface TreeQuestion {
  id: "other_repository" | "hand_made";
  text: string;
  refusal: { message: string; fix: string };
}

export interface LaunchTreeRequest extends Pick<TreeRequest, "name" | "fromPr" | "call"> {
  roomRoot: string;
  /** The questions that the user has said yes to. */
  agreed: readonly TreeQuestion["id"][];
}

export interface LaunchTree {
  path: string;
  lane: string;
  /** False for a tree made by hand, which is entered and nothing more. */
  owned: boolean;
  /** Only where this request made it. */
  created?: Created;
}

/** Finds or makes the tree of `-w` and `--from-pr`. Of launches that race for a name, one makes it and all get it. */
export async function treeForLaunch(
  repository: Repository,
  request: LaunchTreeRequest,
): Promise<LaunchTree | { question: TreeQuestion }> {
  const { name, fromPr, roomRoot, agreed } = request;
  if (repository.root !== roomRoot && !agreed.includes("other_repository")) {
    const message = `this directory is in ${repository.root}, but the room is that of ${roomRoot}`;
    const text = `Make the worktree in ${repository.root}, though the room is that of ${roomRoot}?`;
    const fix = "name the room with --root, or launch from inside the room's repository";
    return { question: { id: "other_repository", text, refusal: { message, fix } } };
  }
  const number = fromPr === undefined ? undefined : (await namePull(repository.git, fromPr)).number;
  // A tree that is already that pull request's needs no network.
  const known = (): Tree | undefined =>
    number === undefined
      ? undefined
      : repository.trees().find(({ mark }) => mark.pr === number && laneOf(name ?? mark.name) === laneOf(mark.name));
  const pull = known() ? undefined : await prepare(repository, request);

  return inTurn(repository, async () => {
    const retried = request.call ? repository.trees().find(({ mark }) => mark.call === request.call) : undefined;
    const named = name === undefined || fromPr !== undefined ? undefined : repository.find(name);
    const ours = retried ?? named ?? known() ?? (pull && (await holderOfBranch(repository, pull, name)));
    if (ours) return enter(ours);

    const path = name !== undefined && fromPr === undefined && join(repository.treesDirectory, laneOf(name));
    const handMade = repository.linkedTrees().find((tree) => tree.path === path);
    if (handMade && agreed.includes("hand_made")) return enter(handMade);
    if (handMade) {
      const message = `${path} is a worktree that RimZ did not make`;
      const refusal = { message, fix: `choose another name, or launch there with --cwd ${path}` };
      return { question: { id: "hand_made", text: `${message}. Launch in it as it is?`, refusal } };
    }
    const created = await createInTurn(repository, request, pull ?? (await prepare(repository, request)));
    return { ...enter(created.tree), created };
  });
}

function enter({ path, mark }: LinkedTree): LaunchTree {
  if (existsSync(path)) return { path, lane: basename(path), owned: mark !== undefined };
  throw new UserError("failed", `the worktree's directory ${path} is gone`, {
    fix: mark
      ? `put it back, or run \`rimz worktree remove ${mark.name}\``
      : `put it back, or run \`${shellLine(["git", "worktree", "remove", path])}\``,
  });
}

/** The tree of ours that has a pull request's branch, unless it is another pull request's or another was named. */
async function holderOfBranch(repository: Repository, pull: FetchedPull, name: string | undefined) {
  if (typeof pull.upstream === "string") return undefined;
  const refs = await Refs.read(repository.git);
  const { branch } = await pullBranch(repository, refs, pull, "");
  const tree = repository.find((await checkoutOf(repository, refs, branch)) ?? "");
  const isNamed = tree && (name === undefined || laneOf(name) === laneOf(tree.mark.name));
  return isNamed && (tree.mark.pr ?? pull.number) === pull.number ? tree : undefined;
}
