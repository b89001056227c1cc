import { existsSync } from "node:fs";
import { join } from "node:path";
import { petName } from "../fleet/pet-names.ts";
import { Refs, shortName } from "../git/refs.ts";
import { UserError } from "../os/errors.ts";
import { addTree } from "./add.ts";
import { checkName, laneOf } from "./name.ts";
import { type FetchedPull, fetchPull, isBranchName, namePull, pullBranch } from "./pull-request.ts";
import type { Mark, Repository, Tree } from "./repository.ts";
import type { Seeded } from "./seed.ts";
import { checkoutOf, refuseTaken } from "./taken.ts";
import { inTurn } from "./turn.ts";

export interface TreeRequest {
  /** Without one, a name is made up. */
  name?: string | undefined;
  base?: string | undefined;
  branch?: string | undefined;
  /** A pull request's number or URL. */
  fromPr?: string | undefined;
  /** The id of a call that may be retried. */
  call?: string | undefined;
}

export interface Created {
  tree: Tree;
  seeded: Seeded;
  /** For a pull request: where `git push` goes, the command to push with, or why there is none. */
  push: string | undefined;
}

/** `start` is where the branch is made or moved to. Without it an existing branch is checked out as it is. */
type Footing = Pick<Mark, "baseRef" | "baseCommit" | "borrowed"> & { start?: string };

export async function createTree(repository: Repository, request: TreeRequest): Promise<Created> {
  const pull = await prepare(repository, request);
  return inTurn(repository, () => createInTurn(repository, request, pull));
}

/** Checks a request and does its work on the network, which must not hold up other changes. */
export async function prepare({ git }: Repository, { name, branch, fromPr }: TreeRequest) {
  if (name !== undefined) checkName(name);
  if (branch !== undefined && !(await isBranchName(git, branch)))
    throw new UserError("usage", `"${branch}" cannot name a branch`, { fix: "see `git help check-ref-format`" });
  if (fromPr === undefined) return undefined;
  return fetchPull(git, await namePull(git, fromPr), branch !== undefined || name?.includes("/") === true);
}

export async function createInTurn(
  repository: Repository,
  request: TreeRequest,
  pull: FetchedPull | undefined,
): Promise<Created> {
  const { git, treesDirectory } = repository;
  const refs = await Refs.read(git);
  const isTaken = (name: string): boolean =>
    existsSync(join(treesDirectory, name)) || refs.branch(name) !== undefined || repository.find(name) !== undefined;
  const name = request.name ?? (pull ? `pr-${pull.number}` : petName(isTaken, new Set()));
  const path = join(treesDirectory, laneOf(name));
  refuseTaken(repository, name, path);

  const wanted = request.branch ?? name;
  const { branch, settings, push } = pull
    ? await pullBranch(repository, refs, pull, wanted)
    : { branch: wanted, settings: [], push: undefined };
  if (refs.branch(branch)) await refuseCheckedOut(repository, refs, branch);
  const { start, ...base } = pull
    ? await pullFooting(repository, refs, branch, pull)
    : await footing(repository, refs, branch, request.base);
  const mark = { name, branch, ...base, pr: pull?.number, createdAt: Date.now(), call: request.call };
  return { ...(await addTree(repository, { step: "create", path, mark, settings }, start)), push };
}

async function refuseCheckedOut(repository: Repository, refs: Refs, branch: string): Promise<void> {
  const path = await checkoutOf(repository, refs, branch);
  if (path === undefined) return;
  throw new UserError("failed", `the branch ${branch} is checked out in ${path}`, {
    fix: "work there, or name another with --branch",
  });
}

async function footing(
  repository: Repository,
  refs: Refs,
  branch: string,
  given: string | undefined,
): Promise<Footing> {
  const base = await resolveBase(repository, refs, given ?? repository.config["agents.worktree.base"]);
  const existing = refs.branch(branch);
  if (!existing) return { ...base, start: base.baseCommit };
  if (given !== undefined) {
    throw new UserError("failed", `the branch ${branch} already exists, so it cannot start from ${given}`, {
      fix: "leave --base out to check it out as it is, or name another with --branch",
    });
  }
  const fork = await repository.git.ask(["merge-base", base.baseCommit, existing.commit]);
  return { ...base, baseCommit: fork ?? base.baseCommit, borrowed: true };
}

async function resolveBase({ git, common }: Repository, refs: Refs, base: string): Promise<Footing> {
  if (base === "head") {
    const { branch, commit } = await refs.head(git, common);
    if (commit) return { baseRef: branch === null ? null : `refs/heads/${branch}`, baseCommit: commit };
    throw new UserError("failed", "the main checkout has no commit to start from", { fix: "make a first commit" });
  }
  const ref = base === "fresh" ? "refs/remotes/origin/HEAD" : base;
  const baseCommit = await git.commitOf(ref);
  if (baseCommit === undefined) {
    throw new UserError("failed", `the base ${shortName(ref)} is not a commit of this repository`, {
      fix: base === "fresh" ? "run `git remote set-head origin --auto`" : "give head, fresh or a Git ref",
    });
  }
  const name = await git.ask(["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref]);
  return { baseRef: name && /^refs\/(heads|remotes)\//.test(name) ? name : null, baseCommit };
}

async function pullFooting({ git }: Repository, refs: Refs, branch: string, pull: FetchedPull): Promise<Footing> {
  const existing = refs.branch(branch);
  if (existing && (await git.ask(["merge-base", "--is-ancestor", existing.commit, pull.commit])) === undefined) {
    throw new UserError("failed", `the branch ${branch} has commits that pull request #${pull.number} lacks`, {
      fix: "check the pull request out on another with --branch NAME",
    });
  }
  const trunk = refs.trunk();
  // With no trunk, the first parent stands in: the head itself would make the pull request look landed.
  const fork = await (trunk ? git.ask(["merge-base", trunk.commit, pull.commit]) : git.commitOf(`${pull.commit}^`));
  return {
    baseRef: trunk?.name ?? null,
    baseCommit: fork ?? pull.commit,
    start: pull.commit,
    ...(existing && { borrowed: true }),
  };
}
