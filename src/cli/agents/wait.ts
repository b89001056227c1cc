import { defineCommand, several } from "../command.ts";
import { connect } from "../connect.ts";
import { join, waitFlags } from "./join.ts";

export const command = defineCommand({
  summary: "Wait until runs have ended or agents have finished their turns, and print their answers",
  details: "The exit code is that of the first one, in the order given, that did not complete.",
  args: { refs: several("Agents' addresses, or runs' ids", { required: true }) },
  flags: waitFlags,
  examples: ["rimz agents wait swift-otter --stream", "rimz agents wait otter fox --any --timeout 10m"],
  run: ({ refs, ...flags }, context) => join(connect(context), refs, { ...flags, own: false }, context),
});
