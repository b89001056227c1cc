import { defineCommand, optional } from "../command.ts";
import { connect } from "../connect.ts";
import { describeReceipt } from "../message/receipt.ts";
import { reference } from "./reference.ts";

export const command = defineCommand({
  summary: "Have an agent compact its context, once its turn has ended",
  args: {
    ref: reference,
    instruction: optional("What to keep, for an agent that takes one (default: harness.compact_instruction)"),
  },
  examples: ['rimz agents compact @coder "keep the list of failing tests"'],
  async run({ ref, instruction }, context) {
    const receipt = await connect(context).call("agents.compact", { ref, instruction });
    const hasGone = receipt.status === "sent" || receipt.status === "delivered";
    context.out.print(hasGone ? `compacting ${receipt.handle} (${receipt.id})` : describeReceipt(receipt));
  },
});
