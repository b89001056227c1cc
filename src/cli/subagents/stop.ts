import { UserError } from "../../os/errors.ts";
import { printStopped } from "../agents/stop.ts";
import { defineCommand, json, several, toggle } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "Stop your own subagents, and discard their results",
  args: { names: several("Their names") },
  flags: { all: toggle("Stop them all"), json },
  examples: ["rimz subagents stop calm-heron", "rimz subagents stop --all"],
  async run({ names, all }, context) {
    if (all === names.length > 0)
      throw new UserError("usage", "say which to stop", { fix: "give either names or --all" });
    const agents = await connect(context).call("subagents.stop", { refs: names, all });
    if (agents.length === 0 && !context.out.isJson) context.out.note("You have no subagents to stop.");
    else printStopped(agents, context.out);
  },
});
