import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { cohortArgument, laneFlag, targetOf } from "./target.ts";

export const command = defineCommand({
  summary: "Jump to the member of a team that needs you, or else to its leader",
  args: { team: cohortArgument },
  flags: { worktree: laneFlag },
  async run({ team, worktree }, context) {
    await connect(context).call("teams.focus", targetOf(team, worktree));
  },
});
