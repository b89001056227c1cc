import type { MessageJson } from "../../messages/json.ts";
import { type MessageStatus, STATUSES } from "../../messages/message.ts";
import { usage } from "../../os/errors.ts";
import { formatAge } from "../../term/format.ts";
import { plainLine } from "../../term/sanitize.ts";
import { clip, gap, type Line, type Span, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { choice, defineCommand, json, optional, toggle, valued } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "List messages, newest first",
  aliases: ["ls"],
  args: { target: optional("Only those to this agent (default: the current lane's)") },
  flags: {
    all: toggle("Every lane, and archived messages too"),
    channel: valued("LANE", "This lane's"),
    status: choice("STATUS", STATUSES, "Only those in this state"),
    system: toggle("Also RimZ's own, and those sent with --no-from"),
    limit: valued("N", "At most this many (default: 200; 0 for all)"),
    json,
  },
  examples: ["rimz message list --status queued"],
  async run({ target, channel, limit = "200", all, status, system }, context) {
    const { out } = context;
    if (!/^\d{1,9}$/.test(limit)) throw usage(`--limit takes a whole number, not '${limit}'`, "as in --limit 50");
    const request = { target, lane: channel, limit: Number(limit), whole: out.isJson, all, status, system };
    const { messages, hidden } = await connect(context).call("message.list", request);
    if (out.isJson) return out.json(messages);
    if (messages.length === 0) out.note("No messages.");
    else out.print(formatMessages(messages));
    if (hidden > 0)
      out.note(
        `${hidden} more not shown: see ${[!all && "--all", !system && "--system", "--limit"].filter(Boolean).join(", ")}`,
      );
  },
});

export function statusCell(status: MessageStatus): Span {
  if (status === "delivered") return span(status, { tone: "good" });
  if (status === "canceled" || status === "archived") return span(status, { dim: true });
  return span(status, { tone: status === "queued" || status === "claimed" || status === "sent" ? "accent" : "alarm" });
}

export function formatMessages(messages: MessageJson[]): Line[] {
  const width = (process.stdout.columns || 100) - 2;
  const heads = table(
    messages.map(({ sender, address, status, enqueued_at, message_id }) => [
      span(`${sender.origin === "human" ? "you" : sender.from.replace(/ \(.*/, "")} → ${address}`),
      statusCell(status),
      span(`${formatAge(Date.now() - Date.parse(enqueued_at))} ago`, { dim: true }),
      span(message_id, { dim: true }),
    ]),
  );
  return messages.flatMap(({ text }, at) => [heads[at] ?? [], [gap(2), ...clip([span(plainLine(text))], width)]]);
}
