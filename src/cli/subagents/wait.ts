import { join, waitFlags } from "../agents/join.ts";
import { defineCommand, several } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "Wait for your own subagents, and print their answers",
  details: "An answer that is printed here is left out of the report.",
  args: { names: several("Their names", { required: true }) },
  flags: waitFlags,
  examples: ["rimz subagents wait calm-heron swift-otter"],
  run: ({ names, ...flags }, context) => join(connect(context), names, { ...flags, own: true }, context),
});
