import { defineCommand, toggle } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "Move the focus into the current tab's sidebar",
  flags: { toggle: toggle("Move it back out if it is there, as Alt+p does") },
  async run(options, context) {
    await connect(context).call("sidebar.focus", options);
  },
});
