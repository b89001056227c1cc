import { usage } from "../../os/errors.ts";
import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { changeFlags, messageId, readChanges } from "./changes.ts";
import { describeReceipt, localZone } from "./receipt.ts";

export const command = defineCommand({
  summary: "Change a queued message",
  args: { id: messageId },
  flags: changeFlags,
  async run({ id, ...flags }, context) {
    const changes = await readChanges(flags);
    if (Object.values(changes).every((value) => value === undefined))
      throw usage("say what to change", 'as in --text "NEW TEXT", or --no-schedule');
    const receipt = await connect(context).call("message.edit", { id, changes, zone: localZone() });
    context.out.print(`edited; ${describeReceipt(receipt)}`);
  },
});
