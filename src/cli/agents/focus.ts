import { defineCommand, json } from "../command.ts";
import { connect } from "../connect.ts";
import { reference } from "./reference.ts";

export const command = defineCommand({
  summary: "Jump to an agent's pane",
  args: { ref: reference },
  flags: { json },
  async run({ ref }, context) {
    const { out } = context;
    const focused = await connect(context).call("agents.focus", { ref });
    if (out.isJson) out.json(focused);
    else if (!focused.attached) out.note(`${focused.address} has the focus. Enter the room with \`rimz\` to see it.`);
  },
});
