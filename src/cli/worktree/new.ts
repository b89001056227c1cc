import { shortName } from "../../git/refs.ts";
import { createTree } from "../../worktrees/create.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { defineCommand, json, optional, valued } from "../command.ts";
import { fieldLines } from "./receipt.ts";
import { repositoryOf } from "./repository.ts";

export const command = defineCommand({
  summary: "Make a worktree and seed it, without launching anything",
  args: { name: optional("Its name, such as billing or fix/tax. Left out, one is made up") },
  flags: {
    base: valued("BASE", "Start from head, fresh or a Git ref", { excludes: ["fromPr"] }),
    branch: valued("BRANCH", "Give its branch another name than its own"),
    fromPr: valued("N|URL", "Check out a pull request"),
    json,
  },
  examples: ["rimz worktree new fix/tax --base fresh", "rimz worktree new --from-pr 42"],
  async run({ name, base, branch, fromPr }, context) {
    const repository = repositoryOf(context);
    const { tree, seeded, push } = await createTree(repository, { name, base, branch, fromPr });
    const { path, mark } = tree;
    for (const warning of seeded.warnings) context.out.warn(warning);
    const made = {
      name: mark.name,
      path,
      branch: mark.branch,
      base_branch: mark.baseRef && shortName(mark.baseRef),
      base_commit: mark.baseCommit,
      copied: seeded.copied,
      linked: seeded.linked,
      pr: mark.pr ?? null,
      push: push ?? null,
    };
    context.out.result(made, () => [
      `created ${mark.name}`,
      ...fieldLines({
        path,
        branch: mark.borrowed ? `${mark.branch} (already there)` : mark.branch,
        "base branch": made.base_branch,
        "base commit": mark.baseCommit.slice(0, 12),
        copied: seeded.copied,
        linked: seeded.linked,
        push,
      }),
    ]);
    await new RoomLink(repository).clearLane(path);
  },
});
