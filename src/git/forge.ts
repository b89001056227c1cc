import * as v from "valibot";
import { UserError } from "../os/errors.ts";
import { findProgram } from "../os/run.ts";
import type { Git } from "./git.ts";

/** A repository on a forge. `path` is such as `owner/name`. */
export interface Remote {
  host: string;
  path: string;
}

/** Where a pull request's commits come from. `fork` is the path of another repository, or null once that is deleted. */
export interface PullHead {
  branch: string;
  fork?: string | null;
}

const LOOKUP = { timeoutMs: 10_000, remote: true };

const GitHubPull = v.object({
  headRefName: v.string(),
  isCrossRepository: v.boolean(),
  headRepository: v.nullish(v.object({ name: v.string() })),
  headRepositoryOwner: v.nullish(v.object({ login: v.optional(v.string()) })),
});
const GiteaSide = v.object({ ref: v.string(), repo: v.nullish(v.object({ full_name: v.string() })) });
const GiteaPull = v.object({ head: GiteaSide, base: GiteaSide });

/** Undefined for a path on this machine. */
export function parseRemote(url: string): Remote | undefined {
  const [, host, path] =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/i.exec(url) ??
    /^(?:[^/]*@)?([^/:]+):(?!\/\/)(.+)$/.exec(url) ??
    [];
  if (host === undefined || path === undefined) return undefined;
  const name = host.toLowerCase().replace(/^(www|ssh)\.(?=github\.com$)/, "");
  return { host: name, path: path.replace(/^\/|(\.git)?\/*$/g, "") };
}

/** The number in `77`, `#77` or a pull request's URL, which must be one of `origin`. */
export function pullNumber(given: string, origin: Remote | undefined): number {
  const [, url, digits] =
    /^(?:#?|(https?:\/\/.+?)(?:\/-)?\/(?:pulls?|merge_requests)\/)([1-9]\d{0,8})(?:[/?#].*)?$/.exec(given) ?? [];
  if (digits === undefined || (url === undefined && !given.endsWith(digits))) {
    throw new UserError("usage", `${given} is neither the number nor the URL of a pull request`, {
      fix: "give one such as --from-pr 42",
    });
  }
  const label = (remote: Remote | undefined): string => (remote ? `${remote.host}/${remote.path}` : "a local path");
  if (url === undefined || label(parseRemote(url)).toLowerCase() === label(origin).toLowerCase()) return Number(digits);
  throw new UserError("failed", `that pull request is of ${label(parseRemote(url))}, but origin is ${label(origin)}`, {
    fix: "run this in a clone of that repository",
  });
}

/** Asks the user's `gh` or `tea`. Where there is none to ask, it gives the reason. */
export async function lookUpPull(git: Git, origin: Remote | undefined, number: number): Promise<PullHead | string> {
  const program = origin && (await programFor(git, origin.host));
  if (!origin || !program) return "origin is not on GitHub, Gitea or Forgejo";
  if (!findProgram(program, git.env)) return `${program} is not installed`;

  const ask = async <Schema extends v.GenericSchema>(args: string[], schema: Schema) => {
    const { code, stdout, stderr } = await git.runProgram(program, args, LOOKUP).catch((error: Error) => ({
      code: 1,
      stdout: "",
      stderr: error.message,
    }));
    const answer = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), stdout);
    if (code === 0 && answer.success) return answer.output as v.InferOutput<Schema>;
    throw new UserError(
      "failed",
      `${program} could not look up #${number}: ${(stderr || stdout).slice(0, 400).trim()}`,
      {
        fix: `check the number and ${program}'s login, or add --branch NAME to check it out for review only`,
      },
    );
  };
  if (program === "gh") {
    const fields = Object.keys(GitHubPull.entries).join(",");
    const args = ["pr", "view", String(number), "--repo", `${origin.host}/${origin.path}`, "--json", fields];
    const pull = await ask(args, GitHubPull);
    const [owner, name] = [pull.headRepositoryOwner?.login, pull.headRepository?.name];
    return {
      branch: pull.headRefName,
      ...(pull.isCrossRepository && { fork: owner && name ? `${owner}/${name}` : null }),
    };
  }
  // `tea pulls` prints tables that do not name the fork.
  const { head, base } = await ask(["api", "--remote", "origin", `repos/{owner}/{repo}/pulls/${number}`], GiteaPull);
  const fork = head.repo?.full_name ?? null;
  return { branch: head.ref, ...(fork !== base.repo?.full_name && { fork }) };
}

async function programFor(git: Git, host: string): Promise<"gh" | "tea" | undefined> {
  if (host === "github.com") return "gh";
  if (/^codeberg\.org$|gitea|forgejo/.test(host)) return "tea";
  if (!findProgram("tea", git.env)) return undefined;
  // A forge of the user's own can have any name.
  const { stdout } = await git.runProgram("tea", ["logins", "list", "--output", "json"], LOOKUP);
  return stdout.split(/[\s"/:]+/).includes(host) ? "tea" : undefined;
}
