import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { printMembers } from "./members.ts";
import { cohortArgument, laneFlag, targetOf } from "./target.ts";

export const command = defineCommand({
  summary: "Start each live member of a team again, with its conversation",
  details:
    "The definition is read again. Turns that are under way are cut off, and the stage's owner is told to go on.",
  args: { team: cohortArgument },
  flags: { worktree: laneFlag },
  async run({ team, worktree }, context) {
    const { out } = context;
    const restarted = await connect(context).call("teams.restart", targetOf(team, worktree));
    const warnings = new Map(restarted.members.flatMap(({ warnings }) => warnings.map((it) => [it.message, it.fix])));
    for (const [message, fix] of warnings) out.warn(message, fix);
    printMembers("restarted", restarted, out);
  },
});
