import { sweepTrees } from "../../worktrees/remove.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { defineCommand, required } from "../command.ts";
import { keptLine, removedLines } from "./receipt.ts";
import { repositoryOf } from "./repository.ts";

export const command = defineCommand({
  summary: "Sweep one worktree, for a room's server, whose log gets the outcome",
  hidden: true,
  args: { path: required("The worktree's path") },
  async run({ path }, context) {
    const repository = repositoryOf(context);
    const room = new RoomLink(repository);
    const { removed, kept, failed } = await sweepTrees(repository, { room, dryRun: false, only: path });
    context.out.print([
      ...removed.flatMap((each) => removedLines(each)),
      ...kept.map(keptLine),
      ...failed.map(({ error }) => error),
    ]);
  },
});
