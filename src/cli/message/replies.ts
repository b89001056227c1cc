import type { Reply } from "../../messages/replies.ts";
import type { Receipt } from "../../messages/send-methods.ts";
import { exitCodeOf } from "../../os/errors.ts";
import type { Client } from "../connect.ts";
import type { Output } from "../output.ts";

/** Prints each reply as it comes, and gives the exit code. */
export async function printReplies(
  client: Client,
  receipts: Receipt[],
  { deadline, any }: { deadline: number | undefined; any: boolean },
  out: Output,
): Promise<number> {
  const handles = new Map(receipts.map(({ id, handle }) => [id, handle]));
  const replies = new Map<string, Reply>();
  const known: string[] = [];
  while (replies.size < (any ? 1 : receipts.length)) {
    const ids = [...handles.keys().filter((id) => !replies.has(id))];
    const { replies: news, asks } = await client.wait("message.replies", { ids, known, deadline });
    for (const { id, message } of asks) {
      known.push(id);
      const handle = handles.get(message);
      out.note(`${handle} waits for an answer: see \`rimz asks show ${handle}\``);
    }
    const first = any ? news.find(({ status }) => status !== "timed_out") : undefined;
    for (const reply of first ? [first] : news) {
      replies.set(reply.message_id, reply);
      const handle = handles.get(reply.message_id);
      if (reply.status !== "completed") out.note(`${handle} ${reply.status.replace("_", " ")}: ${reply.error}`);
      else if (out.isJson) continue;
      else if (receipts.length > 1) out.print([...(replies.size > 1 ? [""] : []), `${handle}:`, reply.reply ?? ""]);
      else if (reply.reply) out.print(reply.reply);
    }
  }
  const ordered = receipts.flatMap(({ id }) => replies.get(id) ?? []);
  if (out.isJson) out.json(Object.fromEntries(ordered.map((reply) => [handles.get(reply.message_id), reply])));
  return exitCodeOf(ordered.find(({ status }) => status !== "completed")?.status ?? "completed");
}
