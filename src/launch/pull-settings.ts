import { adapters } from "../adapters/registry.ts";
import { Refs } from "../git/refs.ts";
import { plainLine } from "../term/sanitize.ts";
import type { TreeQuestion } from "../worktrees/for-launch.ts";
import type { Repository } from "../worktrees/repository.ts";

const MOST_NAMED = 5;

/** What the user must say yes to before a launch into a tree that is ready. */
export type Doubt = Omit<TreeQuestion, "id">;

/**
 * A worktree has its repository's folder trust, so an agent would run a pull request's hooks without a question of its
 * own. Every kind's files count, since one agent can launch another.
 */
export async function settingsDoubt(repository: Repository, path: string): Promise<Doubt | undefined> {
  const tree = repository.find(path);
  const pull = tree?.mark.pr;
  if (!tree || !pull) return undefined;
  const git = repository.gitIn(tree);
  const trunk = (await Refs.read(git)).trunk();
  const base = trunk && (await git.ask(["merge-base", trunk.commit, "HEAD"]));
  const names = adapters.flatMap(({ projectSettings = [] }) => projectSettings);
  const patterns = names.flatMap((name) => [`:(glob,icase)**/${name}`, `:(glob,icase)**/${name}/**`]);
  // With no history in common, all of them are the pull request's.
  const listing = base ? ["diff-tree", "-r", "--name-only", "-z", base, "HEAD"] : ["ls-files", "-z"];
  const files = await git.list([...listing, "--", ...patterns]);
  if (files.length === 0) return undefined;

  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  const named = files.slice(0, MOST_NAMED).map((file) => plainLine(file));
  const message = `pull request ${pull} changes ${named.join(", ")}${more}, by which an agent can run programs unasked`;
  const fix = `a person must read them in ${path}, and launch this from a terminal`;
  return { text: `The ${message}. Launch in ${path}?`, refusal: { message, fix } };
}
