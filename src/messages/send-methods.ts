import * as v from "valibot";
import { askId } from "../fleet/activity.ts";
import { UserError } from "../os/errors.ts";
import { decideOnce } from "../rpc/calls.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Waits } from "../rpc/waits.ts";
import type { Store } from "../store/store.ts";
import { compactCommand } from "./compaction.ts";
import type { Courier } from "./courier.ts";
import type { Deadlocks } from "./deadlocks.ts";
import { explain } from "./json.ts";
import type { Message } from "./message.ts";
import { type Reply, replyTo, timedOut } from "./replies.ts";
import { SendRequest } from "./request.ts";
import { type PostOffice, post, senderOf } from "./send.ts";

export interface Parts extends PostOffice {
  store: Store;
  waits: Waits;
  courier: Courier;
  deadlocks: Deadlocks;
}

/** How long a send stays to see whether its message goes at once. What the screen shows is often over in a moment. */
const PATIENCE_MS = { typing: 5000, screen: 700 };

export function findMessage({ queue }: PostOffice, id: string): Message {
  const message = queue.get(id.trim().toLowerCase());
  if (message) return message;
  throw new UserError("failed", `there is no message ${id}`, { fix: "find its id with `rimz message list --all`" });
}

/** Where a message stands, in words for this caller. */
export function standing(parts: Parts, message: Message, caller: Caller, zone: string | undefined) {
  const { fleet, directory, courier, settings } = parts;
  const agent = fleet.record(message.agent ?? "");
  const handle = agent ? directory.handles(caller)(agent) : message.address;
  const blocker = message.status === "queued" || message.status === "claimed" ? courier.blockerOf(message) : undefined;
  return {
    id: message.id,
    handle,
    status: message.status,
    error: message.error,
    compacting: message.compaction !== undefined,
    blocker: blocker ? explain(blocker, message.id, handle, settings.config.timezone ?? zone) : null,
  };
}

export type Receipt = ReturnType<typeof standing>;

/** Resolves once the message has been typed, or something is found that it has to wait for. */
export async function receiptOf(parts: Parts, id: string, caller: Caller, zone: string | undefined): Promise<Receipt> {
  const from = Math.max(Date.now(), findMessage(parts, id).pacedUntil ?? 0);
  const isKnown = (): true | undefined => {
    const message = findMessage(parts, id);
    const { check } = parts.courier.blockerOf(message) ?? {};
    if (message.status !== "queued" && message.status !== "claimed") return true;
    if (Date.now() >= from + PATIENCE_MS.typing) return true;
    if (check === "schedule" && message.notBefore === undefined) return undefined;
    const mayPass = check === "screen" || check === "pane" || (check === "fifo" && message.mode !== "park");
    return check === undefined || (mayPass && Date.now() < from + PATIENCE_MS.screen) ? undefined : true;
  };
  for (const patience of [PATIENCE_MS.screen, PATIENCE_MS.typing]) {
    if (await parts.waits.until(isKnown, from + patience)) break;
  }
  return standing(parts, findMessage(parts, id), caller, zone);
}

export function sendMethods(parts: Parts) {
  const { store, fleet, queue, waits, directory, settings } = parts;
  const zone = v.optional(v.string());
  const confined = { confined: true };
  return {
    "message.send": method(
      SendRequest,
      async (request, { id, caller }) => {
        const { decision } = decideOnce(store, id, () => fleet.write(() => post(parts, request, caller)));
        if (decision.outcome === "missed") throw new UserError("failed", decision.message, decision);
        if (decision.outcome === "create") return decision;
        return { ...decision, first: await receiptOf(parts, decision.ids[0] as string, caller, request.zone) };
      },
      confined,
    ),

    "message.receipt": method(
      v.object({ id: v.string(), zone }),
      (params, { caller }) => receiptOf(parts, params.id, caller, params.zone),
      confined,
    ),

    /** Blocks until one of these messages has its reply, or its agent has an ask that is not among the `known`. */
    "message.replies": method(
      v.object({ ids: v.array(v.string()), known: v.array(v.string()), deadline: v.optional(v.number()) }),
      ({ ids, known, deadline = Infinity }, { caller }) => {
        const refusal = (message: Message): Reply | undefined => {
          const older = parts.deadlocks.ofReply(message);
          if (!older) return undefined;
          queue.change(message.id, { wait: {} }, { method: "wait refused", reason: "it would deadlock" });
          const waiter = fleet.record(older.waiter);
          const error = `${waiter && directory.handles(caller)(waiter)} is waiting for ${older.what}, so this wait could never end. The message stays queued: finish your turn`;
          return { status: "failed", reply: null, message_id: message.id, error };
        };
        const refusals = ids.flatMap((id) => refusal(findMessage(parts, id)) ?? []);
        return waits.until(() => {
          const messages = ids.map((id) => findMessage(parts, id));
          const replies = messages.flatMap((message) => {
            const reply = replyTo(message, fleet) ?? refusals.find(({ message_id }) => message_id === message.id);
            return reply ?? (Date.now() >= deadline ? timedOut(message) : []);
          });
          const asks = messages.flatMap(({ id, agent = "" }) => {
            const ask = fleet.live.get(agent)?.verdict.ask;
            return ask && !known.includes(askId(agent, ask)) ? { message: id, id: askId(agent, ask) } : [];
          });
          return replies.length + asks.length > 0 ? { replies, asks } : undefined;
        }, deadline);
      },
      confined,
    ),

    "agents.compact": method(
      v.object({ ref: v.string(), instruction: v.optional(v.string()), zone }),
      ({ ref, instruction = settings.config["harness.compact_instruction"], zone }, { id, caller }) => {
        const { decision } = decideOnce(store, id, () => {
          const [to] = directory.resolve(ref, caller);
          const [address, lane] = [directory.handles(caller)(to), directory.laneOf(to)];
          const text = compactCommand(to, instruction);
          if (!text)
            throw new UserError("failed", `${address} cannot compact its context`, { fix: "start a new agent" });
          const sender = senderOf(parts, directory.callingAgent(caller), lane);
          return queue.add({ to, text, address, lane, sender, gate: "any", header: false, body: "command" }).id;
        });
        return receiptOf(parts, decision, caller, zone);
      },
    ),
  };
}
