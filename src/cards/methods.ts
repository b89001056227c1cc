import * as v from "valibot";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import { messageJson } from "../messages/json.ts";
import type { Queue } from "../messages/queue.ts";
import { UserError } from "../os/errors.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { runJson, timestamp } from "../runs/json.ts";
import type { Runs } from "../runs/runs.ts";
import { resolveRef } from "../runs/targets.ts";
import type { transcriptServices } from "../transcript/services.ts";
import type { Cards } from "./cards.ts";
import { type CardJson, cardJson } from "./json.ts";
import { inAttentionOrder, standingOf } from "./order.ts";

interface Parts {
  cards: Cards;
  fleet: Fleet;
  directory: Directory;
  places: Places;
  queue: Queue;
  runs: Runs;
  room: Room;
  settings: Settings;
}

const RECENT_CHANGES = 10;
const RECENT_ENTRIES = 4;
const MOST_MESSAGES = 50;
const MESSAGE_LENGTH = 2000;

/** Turns agents into JSON, with the handles that this caller would have to use. */
export function presenter(
  { cards, directory }: Pick<Parts, "cards" | "directory">,
  caller: Caller,
): (agent: Agent) => CardJson {
  const { me } = directory.viewpoint(caller);
  const reader = { me, handleOf: directory.handles(caller), paneAddress: directory.paneAddress.bind(directory) };
  return (agent) => cardJson(cards.of(agent), reader);
}

export function cardMethods(parts: Parts & { transcript: Pick<ReturnType<typeof transcriptServices>, "recent"> }) {
  const { cards, fleet, directory, room, settings, queue } = parts;
  const confined = { confined: true };
  return {
    "agents.list": method(
      v.object({ scope: v.optional(v.string()), all: v.boolean() }),
      ({ scope, all }, { caller }) => {
        const current = all ? undefined : directory.viewpoint(caller).lane;
        const lane = scope === undefined ? current : directory.resolveLane(scope, caller);
        const listed = cards.roots.filter((card) => lane === undefined || card.lane === lane);
        const present = presenter(parts, caller);
        const agents = inAttentionOrder(listed, standingOf, settings.config, Date.now()).map((card) =>
          present(card.agent),
        );
        return { lane: lane ?? null, running: room.layout !== undefined, agents };
      },
      confined,
    ),

    "agents.show": method(
      v.object({ ref: v.string(), capture: v.boolean(), ansi: v.boolean() }),
      async (params, { caller }) => {
        const { agent, run } = resolveRef(parts, params.ref, caller);
        const changes = fleet
          .recentChanges(agent.id, RECENT_CHANGES)
          .map((change) => ({ ...change, at: timestamp(change.at) }));
        const json = presenter(parts, caller)(agent);
        if (params.capture && caller.confinedAs !== undefined)
          throw new UserError("failed", "a sandboxed agent cannot read a pane", { fix: "leave --capture out" });
        const pane = params.capture && !agent.ended ? agent.pane : undefined;
        const capture = pane === undefined ? undefined : await room.session.capture(pane, params);
        const open = queue.openFor(agent.id).slice(0, MOST_MESSAGES);
        const messages = open.map((message) => messageJson(message, queue.textOf(message.id).slice(0, MESSAGE_LENGTH)));
        return {
          ...{ agent: json, changes, ask: json.ask ?? undefined, capture },
          transcript: parts.transcript.recent(agent.id, RECENT_ENTRIES, caller),
          run: run && runJson(parts, run),
          messages: messages.length > 0 ? messages : undefined,
        };
      },
      confined,
    ),
  };
}
