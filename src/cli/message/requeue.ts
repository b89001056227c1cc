import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { changeFlags, messageId, readChanges } from "./changes.ts";
import { describeReceipt, localZone } from "./receipt.ts";

export const command = defineCommand({
  summary: "Send a copy of a message that is no longer open",
  args: { id: messageId },
  flags: changeFlags,
  async run({ id, ...flags }, context) {
    const request = { id, changes: await readChanges(flags), zone: localZone() };
    context.out.print(describeReceipt(await connect(context).call("message.requeue", request)));
  },
});
