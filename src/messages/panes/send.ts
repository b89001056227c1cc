import * as v from "valibot";
import { adapterFor } from "../../adapters/registry.ts";
import type { Agent } from "../../fleet/agent.ts";
import type { Key } from "../../mux/multiplexer.ts";
import { errorMessage, UserError } from "../../os/errors.ts";
import { decideOnce } from "../../rpc/calls.ts";
import type { Call } from "../../rpc/method.ts";
import type { Spool } from "../../spool/spool.ts";
import type { Store } from "../../store/store.ts";
import { type Keyboard, type Keys, PaneBusy } from "../keyboard.ts";
import { MAX_MESSAGE_BYTES } from "../message.ts";
import type { Queue } from "../queue.ts";
import { Typist } from "../typist.ts";
import { KEYS, MAX_KEYS } from "./keys.ts";
import { agentsByPane, type Finder, resolvePane } from "./target.ts";

export interface Parts extends Finder {
  store: Store;
  spool: Spool;
  queue: Queue;
  keyboard: Keyboard;
}

export const SendRequest = v.object({
  target: v.string(),
  text: v.pipe(v.string(), v.maxLength(MAX_MESSAGE_BYTES)),
  keys: v.pipe(v.array(v.picklist(KEYS)), v.maxLength(MAX_KEYS + 1)),
});

type Stroke = { text: string } | { key: Key };

/** An agent takes keys that come at once for a paste, in which Enter is a line break. Any program takes a key that
 * comes straight after Escape for Alt and that key. */
const PAUSE_MS = { afterText: 200, afterEscape: 100, afterKey: 20 };

/** Types raw text and then keys. The call is marked before the first of them, so that a retry never types again. */
export async function sendRaw(parts: Parts, request: v.InferOutput<typeof SendRequest>, { id, caller }: Call) {
  const { store, room, directory, keyboard } = parts;
  const { target, text } = request;
  const strokes: Stroke[] = [...(text ? [{ text }] : []), ...request.keys.map((key) => ({ key }))];
  await room.look();
  const { pane, instance, isAgents } = decideOnce(store, id, () => ({
    pane: resolvePane(parts, target, caller).id,
    instance: room.record.server?.instance,
    isAgents: directory.callingAgent(caller) !== undefined,
  })).decision;
  const look = `see it: rimz pane capture ${target}`;

  const work = async (keys: Keys): Promise<void> => {
    const objection = async (stroke: Stroke | undefined): Promise<UserError | undefined> => {
      if (instance !== room.record.server?.instance || room.panes.get(pane)?.dead !== false)
        return new UserError("failed", `the program in ${target} has ended`, { fix: "see `rimz pane list`" });
      const danger = isAgents && stroke ? await dangerOf(parts, pane, keys, stroke) : undefined;
      const fix = "leave that to the user; `rimz message` waits until it is safe to type";
      return danger
        ? new UserError("failed", `an agent may not type into ${target} now: ${danger}`, { fix })
        : undefined;
    };
    const refusal = await objection(strokes[0]);
    const { repeated } = decideOnce(store, `${id} begun`, () => {
      if (refusal) throw refusal;
      return true;
    });
    for (const [at, stroke] of repeated ? [] : strokes.entries()) {
      const before = strokes[at - 1];
      if (before) await Bun.sleep(pauseAfter(before, agentsByPane(parts).has(pane)));
      const late = before && (await objection(stroke));
      if (late) throw new UserError("failed", `only a part was typed, since ${late.message}`, { fix: look });
      await ("text" in stroke ? keys.type(stroke.text) : keys.press(stroke.key));
    }
    if (decideOnce(store, `${id} finished`, () => !repeated).decision) return;
    const message = "the room's server restarted while it typed, so all, some or none of it has arrived";
    throw new UserError("unconfirmed", message, { fix: look });
  };

  await keyboard.use(pane, work).catch((error) => {
    throw error instanceof PaneBusy ? new UserError("failed", errorMessage(error), { fix: "try again" }) : error;
  });
  return { pane_id: directory.paneAddress(pane) };
}

function pauseAfter(stroke: Stroke, isAgent: boolean): number {
  if ("key" in stroke && stroke.key === "escape") return PAUSE_MS.afterEscape;
  return isAgent ? PAUSE_MS["text" in stroke ? "afterText" : "afterKey"] : 0;
}

/** Why one agent's stroke could make a decision that is the user's, in a pane where an agent runs. */
async function dangerOf(parts: Parts, pane: string, keys: Keys, stroke: Stroke): Promise<string | undefined> {
  const { spool, fleet, queue } = parts;
  await spool.drain();
  const agent = agentsByPane(parts).get(pane);
  if (!agent) return undefined;
  const key = "key" in stroke ? stroke.key : undefined;
  if (key === "shift-tab") return "that key changes what it may do without asking";
  const known = decisionOf(agent);
  const composer = adapterFor(agent.kind)?.composer;
  const isQuestion = agent.activity.asks.length > 0 && agent.verdict.status === "waiting";
  if (known || !composer || isQuestion || key === "escape" || key === "ctrl-c") return known;
  const typist = new Typist({ queue, fleet, catchUp: () => spool.drain() }, agent.id, composer, keys);
  const seen = await typist.lookFor(() => true);
  return decisionOf(typist.agent ?? agent) ?? ("text" in seen ? undefined : "it is not at its prompt");
}

function decisionOf({ activity }: Agent): string | undefined {
  const ask = activity.asks.find(({ kind }) => kind !== "question");
  return ask && `it waits for a decision on a ${ask.kind}`;
}
