import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { printMembers } from "./members.ts";
import { cohortArgument, laneFlag, targetOf } from "./target.ts";

export const command = defineCommand({
  summary: "Close every member of a team, and keep its board and checkout",
  args: { team: cohortArgument },
  flags: { worktree: laneFlag },
  examples: ["rimz teams stop forge", "rimz teams stop forge#feat-x"],
  async run({ team, worktree }, context) {
    const { out } = context;
    const { heldAt, ...stopped } = await connect(context).call("teams.stop", targetOf(team, worktree));
    if (!printMembers("stopped", stopped, out) || heldAt === undefined) return;
    out.print([
      `its board is at ${heldAt}, so the checkout stays held`,
      `  resume:   rimz teams resume ${stopped.instance}`,
      `  release:  rimz teams flip ${stopped.instance} Done "<note>"`,
    ]);
  },
});
