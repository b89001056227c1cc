import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json } from "../command.ts";
import { connect } from "../connect.ts";
import { messageId } from "./changes.ts";
import { statusCell } from "./list.ts";
import { localZone } from "./receipt.ts";

const DIM = { dim: true };

export const command = defineCommand({
  summary: "Show a message, what has happened to it, and what it waits for",
  args: { id: messageId },
  flags: { json },
  async run({ id }, context) {
    const shown = await connect(context).call("message.show", { id, zone: localZone() });
    context.out.result(shown, ({ message, timeline, delivery }) => {
      const facts = [
        [span("message", DIM), span(message.message_id)],
        [span("from", DIM), span(message.sender.from)],
        [span("to", DIM), span(`${message.address} in #${message.channel}`)],
        [span("status", DIM), statusCell(message.status)],
        ...(message.last_error ? [[span("why", DIM), span(message.last_error)]] : []),
      ];
      const events = timeline.map(({ at, method, reason }) => [
        span(`  ${new Date(at).toTimeString().slice(0, 8)}`, DIM),
        span(method),
        span(reason ?? "", DIM),
      ]);
      const checks = delivery && [
        ...delivery.passed.map((check) => [span(`  ✓ ${check}`, DIM)]),
        [span(`  ✗ ${delivery.check}: `, { tone: "warn" }), span(delivery.verdict)],
        ...(delivery.fix ? [`    ${delivery.fix}`] : []),
      ];
      return [
        ...table(facts),
        "",
        message.text,
        "",
        "timeline",
        ...table(events),
        ...(checks ? ["", "delivery", ...checks] : []),
      ];
    });
  },
});
