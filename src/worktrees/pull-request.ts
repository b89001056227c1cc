import { lookUpPull, parseRemote, pullNumber, type Remote } from "../git/forge.ts";
import type { Git } from "../git/git.ts";
import type { Refs } from "../git/refs.ts";
import { UserError } from "../os/errors.ts";
import { shellLine } from "../os/shell.ts";
import type { Repository } from "./repository.ts";

export interface PullRequest {
  number: number;
  url: string;
  origin: Remote | undefined;
}

/** Where a pull request's branch is pushed. `owner` is a fork's. */
interface Upstream {
  branch: string;
  remote: string;
  owner?: string;
}

export interface FetchedPull {
  number: number;
  commit: string;
  /** Or the reason why there is none. */
  upstream: Upstream | string;
}

const FETCH = { timeoutMs: 120_000, remote: true };

/** Uses no network. */
export async function namePull(git: Git, given: string): Promise<PullRequest> {
  const url = await git.ask(["config", "--get", "remote.origin.url"]);
  if (url === undefined) {
    throw new UserError("failed", "pull requests come from origin, and this repository has no such remote", {
      fix: "add it with `git remote add origin URL`",
    });
  }
  const origin = parseRemote(url);
  return { number: pullNumber(given, origin), url, origin };
}

export async function fetchPull(git: Git, pull: PullRequest, reviewOnly: boolean): Promise<FetchedPull> {
  const upstream = reviewOnly ? "the branch has a name of your own, for review" : await findUpstream(git, pull);
  const { number, origin } = pull;
  const kinds = origin?.host.includes("gitlab") ? ["merge-requests"] : ["pull", "merge-requests"];
  // FETCH_HEAD is shared, and a simultaneous checkout would overwrite it.
  const own = `refs/rimz/fetching/${crypto.randomUUID()}`;
  let failure: string | undefined;
  for (const kind of kinds) {
    const { code, stderr } = await fetch(git, `refs/${kind}/${number}/head:${own}`);
    const commit = code === 0 ? await git.commitOf(own) : undefined;
    if (commit !== undefined) {
      await git.text(["update-ref", "-d", own]);
      return { number, commit, upstream };
    }
    failure ??= stderr;
    if (!stderr.includes("couldn't find remote ref")) break;
  }
  throw new UserError("failed", `could not fetch pull request #${number} from origin: ${failure}`, {
    fix: "check the number, and that `git fetch origin` works without asking for a password",
  });
}

function fetch(git: Git, refspec: string) {
  return git.run(
    ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "origin", refspec],
    FETCH,
  );
}

async function findUpstream(git: Git, { number, url, origin }: PullRequest): Promise<Upstream | string> {
  const head = await lookUpPull(git, origin, number);
  if (typeof head === "string") return head;
  const { branch, fork } = head;
  if (fork === null) return "its fork has been deleted";
  if (!(await isBranchName(git, branch)) || branch.startsWith("refs/")) return "it has no branch that Git can name";
  if (fork === undefined) {
    const { stderr } = await fetch(git, `+refs/heads/${branch}:refs/remotes/origin/${branch}`);
    return stderr.includes("couldn't find remote ref")
      ? `origin no longer has ${branch}`
      : { branch, remote: "origin" };
  }
  // Reached the way origin is, so that the same credentials apply.
  const ours = origin?.path.split("/").slice(-2).join("/") ?? "";
  const at = url.lastIndexOf(ours);
  return { branch, remote: url.slice(0, at) + fork + url.slice(at + ours.length), owner: fork.replace(/\/.*/, "") };
}

export async function isBranchName(git: Git, name: string): Promise<boolean> {
  return (await git.ask(["check-ref-format", "--branch", name])) === name;
}

/** The local branch for a pull request, the settings that make `git push` reach it, and what to say of that. */
export async function pullBranch({ git, config }: Repository, refs: Refs, { upstream }: FetchedPull, fallback: string) {
  if (typeof upstream === "string") return { branch: fallback, settings: [], push: `not set up: ${upstream}` };
  const { remote, owner } = upstream;
  const isTaken =
    owner !== undefined &&
    refs.branch(upstream.branch) !== undefined &&
    (await git.ask(["config", "--get", `branch.${upstream.branch}.remote`])) !== remote;
  // Under a trunk's name, its commits would be what every other tree has to land on.
  const names = [...(isTaken ? [] : [upstream.branch]), ...(owner ? [`${owner}/${upstream.branch}`] : [])];
  const branch = names.find((name) => !refs.couldBeTrunk(name, config["sidebar.trunk"])) ?? fallback;
  const settings = Object.entries({ remote, pushRemote: remote, merge: `refs/heads/${upstream.branch}` }).map(
    ([key, value]): [string, string] => [`branch.${branch}.${key}`, value],
  );
  const shown = remote.replace(/(?<=^https?:\/\/)[^/]*@/, "");
  const push =
    branch !== upstream.branch
      ? shellLine(["git", "push", shown, `HEAD:${upstream.branch}`])
      : `to ${upstream.branch} of ${shown}`;
  return { branch, settings, push };
}
