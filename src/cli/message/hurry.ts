import { type Command, defineCommand, toggle } from "../command.ts";
import { connect } from "../connect.ts";
import { messageId } from "./changes.ts";
import { describeReceipt } from "./receipt.ts";

/** A verb that sends a queued message now, past its schedule, its conditions and those before it. */
export function hurry(mode: "steer" | "interrupt", summary: string): Command {
  return defineCommand({
    summary,
    args: { id: messageId },
    flags: { force: toggle("Dismiss an open ask to get through") },
    async run({ id, force }, context) {
      context.out.print(describeReceipt(await connect(context).call("message.hurry", { id, mode, force })));
    },
  });
}
