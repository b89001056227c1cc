import { plural } from "../../term/format.ts";
import { defineCommand, optional, valued } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "Cancel all that waits for an agent, or in a lane",
  args: { target: optional("An agent, or '#lane' (default: the current lane)") },
  flags: { channel: valued("LANE", "This lane") },
  async run({ target, channel }, context) {
    const ids = await connect(context).call("message.clear", { target, lane: channel });
    context.out.print(`canceled ${plural(ids.length, "message")}`);
  },
});
