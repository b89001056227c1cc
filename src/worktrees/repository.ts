import { existsSync, realpathSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { writeFileSync } from "atomically";
import * as v from "valibot";
import type { Config } from "../config/keys.ts";
import { ancestors, findCheckout, gitDirectories, linkedCheckouts } from "../git/checkout.ts";
import { CheckoutGit, Git } from "../git/git.ts";
import { UserError } from "../os/errors.ts";
import { readText } from "../os/files.ts";
import { type Env, rimzHome, userHome } from "../os/paths.ts";
import { laneOf } from "./name.ts";
import { trashOf } from "./trash/place.ts";

const MARK = "rimz-worktree.json";

export const MarkSchema = v.object({
  name: v.string(),
  branch: v.string(),
  /** The branch was there before the tree, so it outlives it. */
  borrowed: v.optional(v.boolean()),
  /** In full, such as `refs/heads/main`. Null where the base was no branch. */
  baseRef: v.nullable(v.string()),
  baseCommit: v.string(),
  pr: v.optional(v.number()),
  createdAt: v.number(),
  restoredAt: v.optional(v.number()),
  /** The call that made it, so that a retry finds it whatever its name. */
  call: v.optional(v.string()),
});

/** What makes a tree ours. It is kept in the tree's Git directory, where no commit can put one. */
export type Mark = v.InferOutput<typeof MarkSchema>;

export interface LinkedTree {
  path: string;
  /** Its own Git directory. */
  admin: string;
  mark: Mark | undefined;
}

export type Tree = LinkedTree & { mark: Mark };

export function writeMark(admin: string, mark: Mark): void {
  writeFileSync(join(admin, MARK), JSON.stringify(mark), { fsync: false });
}

/** Undefined for a file that is missing or is not of this shape. */
export function readJson<Schema extends v.GenericSchema>(
  file: string,
  schema: Schema,
): v.InferOutput<Schema> | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), readText(file));
  return parsed.success ? parsed.output : undefined;
}

export function readMark(admin: string): Mark | undefined {
  return readJson(join(admin, MARK), MarkSchema);
}

/** A Git repository and its worktrees, as one caller sees them. */
export class Repository {
  /** The main checkout. */
  readonly root: string;
  /** The Git directory that all its checkouts share. */
  readonly common: string;
  readonly git: Git;

  constructor(
    directory: string,
    readonly env: Env,
    readonly config: Pick<Config, "agents.worktree.dir" | "agents.worktree.base" | "sidebar.trunk">,
  ) {
    const checkout = findCheckout(directory);
    if (!checkout) {
      throw new UserError("failed", `${directory} is not in a Git repository, and worktrees need one`, {
        fix: "run this inside a repository, or name one with --root",
      });
    }
    this.root = checkout.mainRoot;
    this.common = gitDirectories(checkout.root).common;
    this.git = new Git(this.root, env);
  }

  /** Where new trees go, with links resolved as Git will resolve them. */
  get treesDirectory(): string {
    const named = this.config["agents.worktree.dir"]
      .replaceAll("{repo}", () => basename(this.root))
      .replace(/^~(?=\/|$)/, () => userHome(this.env));
    const directory = resolve(this.root, named);
    const existing = ancestors(directory).find(existsSync) ?? "/";
    return join(realpathSync(existing), relative(existing, directory));
  }

  get trashDirectory(): string {
    return trashOf(rimzHome(this.env), this.root);
  }

  gitIn({ path, admin }: Omit<LinkedTree, "mark">): CheckoutGit {
    return new CheckoutGit(path, this.env, { own: admin, common: this.common });
  }

  /** Ours and those made by hand, whether or not their directory is still there. */
  linkedTrees(): LinkedTree[] {
    return linkedCheckouts(this.common).map((tree) => ({ ...tree, mark: readMark(tree.admin) }));
  }

  /** Ours, by name. */
  trees(): Tree[] {
    return this.linkedTrees()
      .filter((tree): tree is Tree => tree.mark !== undefined)
      .sort((a, b) => (a.mark.name < b.mark.name ? -1 : 1));
  }

  /** By its name in either spelling, or its path. */
  find(name: string): Tree | undefined {
    return this.trees().find(({ mark, path }) => path === name || laneOf(mark.name) === laneOf(name));
  }
}
