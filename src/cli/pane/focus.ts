import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { target } from "./target.ts";

export const command = defineCommand({
  summary: "Jump to a pane, in whichever tab it is",
  args: { target },
  async run({ target }, context) {
    const { pane_id, attached } = await connect(context).call("pane.focus", { target });
    if (!attached) context.out.note(`${pane_id} has the focus. Enter the room with \`rimz\` to see it.`);
  },
});
