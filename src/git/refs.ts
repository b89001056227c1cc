import { join } from "node:path";
import { readText } from "../os/files.ts";
import type { Git } from "./git.ts";

export interface Ref {
  /** In full, such as `refs/heads/main`. */
  name: string;
  commit: string;
}

export interface Head {
  /** Null while it is detached. */
  branch: string | null;
  /** Undefined before the first commit. */
  commit: string | undefined;
}

const REMOTE_DEFAULT = "refs/remotes/origin/HEAD";

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}

/** The refs that can be the trunk, best first. */
export function trunkCandidates(configured?: string): string[] {
  const named = configured ? [`refs/heads/${configured}`, `refs/remotes/${configured}`] : [];
  return [...named, "refs/heads/main", "refs/heads/master", REMOTE_DEFAULT];
}

/** A repository's branches at one moment. */
export class Refs {
  private constructor(private readonly refs: Map<string, Ref>) {}

  /** The local branches, those that can be the trunk, and `others`. */
  static async read(git: Git, others: string[] = []): Promise<Refs> {
    const format = "--format=%(refname) %(objectname) %(symref)";
    const rows = await git.list(["for-each-ref", format, "refs/heads", REMOTE_DEFAULT, ...new Set(others)]);
    const fields = rows.map((row) => row.split(" ") as [string, string, string]);
    return new Refs(new Map(fields.map(([name, commit, target]) => [name, { name: target || name, commit }])));
  }

  get(name: string): Ref | undefined {
    return this.refs.get(name);
  }

  branch(name: string): Ref | undefined {
    return this.refs.get(`refs/heads/${name}`);
  }

  trunk(configured?: string): Ref | undefined {
    const found = trunkCandidates(configured).find((name) => this.refs.has(name));
    const ref = this.refs.get(found ?? "");
    return found === REMOTE_DEFAULT && ref ? (this.branch(shortName(ref.name).replace("origin/", "")) ?? ref) : ref;
  }

  /** Whether a local branch of this name would be taken for the trunk. A file system may ignore its case. */
  couldBeTrunk(branch: string, configured?: string): boolean {
    const remoteDefault = this.refs.get(REMOTE_DEFAULT)?.name.replace("refs/remotes/origin/", "refs/heads/") ?? [];
    const wanted = `refs/heads/${branch}`.toLowerCase();
    return trunkCandidates(configured)
      .concat(remoteDefault)
      .some((name) => name.toLowerCase() === wanted);
  }

  /** Of the checkout whose own Git directory this is. */
  async head(git: Git, directory: string): Promise<Head> {
    const text = readText(join(directory, "HEAD"))?.trim() ?? "";
    if (/^[0-9a-f]+$/.test(text)) return { branch: null, commit: text };
    const branch = /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(text)?.[1];
    if (branch !== undefined) return { branch, commit: this.branch(branch)?.commit };
    // The reftable format keeps the head where only Git can read it.
    const ask = (...args: string[]) => git.ask([`--git-dir=${directory}`, ...args]);
    const [name, commit] = await Promise.all([ask("symbolic-ref", "-q", "HEAD"), ask("rev-parse", "--verify", "HEAD")]);
    return { branch: name === undefined ? null : shortName(name), commit };
  }
}
