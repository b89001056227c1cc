import type { Git } from "./git.ts";

const MERGE_SEARCH_DEPTH = 500;

/** Whether the content of the commit `tip` is proven to be in the commit `target`. Throws where Git fails. */
export async function provesLanded(git: Git, tip: string, target: string): Promise<boolean> {
  if (tip === target) return true;
  const own = await git.list(["rev-list", "--format=%T %P", tip, `^${target}`, "--"]);
  const commits = own.filter((row) => !row.startsWith("commit ")).map((row) => row.trim().split(" "));
  if (commits.length === 0) return true;

  const [tipTree = "", targetTree] = await git.list(["rev-parse", `${tip}^{tree}`, `${target}^{tree}`]);
  if (tipTree === targetTree) return true;
  const treesOf = async (...range: string[]) => new Set(await git.list(["rev-list", "--format=%T", ...range, "--"]));
  // A squash that others have since built upon.
  const since = await treesOf(target, `^${tip}`);
  if (since.has(tipTree)) return true;

  // It fails on a conflict, and before Git 2.38, which cannot merge without a checkout. Neither is a proof.
  if ((await git.ask(["merge-tree", "--write-tree", "--no-messages", target, tip])) === targetTree) return true;

  const marked = await git.list(["rev-list", "--cherry-mark", "--no-merges", `${target}...${tip}`, "--"]);
  const isOwn = new Set(own.flatMap((row) => /^commit (\w+)$/.exec(row)?.[1] ?? []));
  if (marked.some((row) => row.startsWith("+") && isOwn.has(row.slice(1)))) return false;
  // Git pairs patches that differ in white space, which can be all that an amendment changed.
  const paired = marked.filter((row) => row.startsWith("=")).map((row) => row.slice(1));
  const [ours, theirs] = await Promise.all(
    [true, false].map((side) =>
      exactPatches(
        git,
        paired.filter((commit) => isOwn.has(commit) === side),
      ),
    ),
  );
  if (!ours || !theirs || !ours.isSubsetOf(theirs)) return false;
  // A merge can carry changes of its own, which no patch shows.
  const merges = commits.filter((fields) => fields.length > 2);
  const recent = merges.length > 0 ? await treesOf(`--max-count=${MERGE_SEARCH_DEPTH}`, target) : undefined;
  return merges.every(([tree = ""]) => recent?.has(tree));
}

/** The ids of these commits' patches, white space included. Undefined before Git 2.39, which cannot give them. */
async function exactPatches(git: Git, commits: string[]): Promise<Set<string> | undefined> {
  const input = commits.map((commit) => `${commit}\n`).join("");
  const patches = await git.text(["diff-tree", "--stdin", "--root", "-p", "--full-index"], {
    input,
    encoding: "latin1",
  });
  const { code, stdout } = await git.run(["patch-id", "--verbatim"], { input: `${patches}\n`, encoding: "latin1" });
  return code === 0 ? new Set(stdout.match(/^\w+/gm)) : undefined;
}
