import { findCheckout } from "../../git/checkout.ts";
import { errorMessage, UserError } from "../../os/errors.ts";
import { removeTree } from "../../worktrees/remove.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { holdersOf } from "../../worktrees/verdict.ts";
import { defineCommand, json, required, toggle } from "../command.ts";
import { keptLine, removedJson, removedLines } from "./receipt.ts";
import { repositoryOf } from "./repository.ts";

export const command = defineCommand({
  summary: "Move a worktree to the trash, and delete its branch if that has landed",
  aliases: ["rm"],
  args: { name: required("The worktree, or . for the one that you are in") },
  flags: { force: toggle("Even if it is in use, dirty or unlanded. Stops its agents and deletes its branch"), json },
  examples: ["rimz worktree remove billing"],
  async run({ name, force }, context) {
    const { out } = context;
    const repository = repositoryOf(context);
    const room = new RoomLink(repository);
    const here = findCheckout(context.cwd);
    const judged = await removeTree(repository, name === "." && here ? here.root : name, {
      mode: force ? "forced" : "asked",
      room,
    });
    if (judged.outcome === "kept") {
      const code = judged.reasons[0]?.code;
      const first = code === "in_use" ? "stop its agents and leave it" : "commit and land its work";
      throw new UserError("failed", keptLine(judged), {
        fix:
          code === "locked"
            ? "undo that first, with `git worktree unlock` or `git worktree move`"
            : `${first}, or add --force: it can then be restored for 30 days`,
      });
    }
    const holders = holdersOf(judged.usage);
    if (holders.length > 0) out.warn(`it was in use by ${holders.join(", ")}`);
    out.result(removedJson(judged), () =>
      removedLines(judged, here?.root === judged.tree.path ? here.mainRoot : undefined),
    );
    await room.release(judged.tree.path, judged.usage).catch((error) => {
      throw new UserError("failed", `the tree is gone, but its lane is not closed: ${errorMessage(error)}`, {
        fix: "see `rimz agents list --all`, and stop what is left",
      });
    });
  },
});
