import type { Fact } from "../../src/adapters/events.ts";
import { makeCard } from "../../src/cards/card.ts";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { type Arrival, newAgent, nextAgent } from "../../src/fleet/agent.ts";
import type { Place } from "../../src/fleet/places.ts";
import { buildModel, type Inputs } from "../../src/sidebar/view/model.ts";

export const NOW = 1_800_000_000_000;
export const MAIN: Place = { checkout: "/src/ledger", isMain: true, branch: "main", lane: "main" };

const started: Fact = { type: "turn_started" };
/** The shortest way into each status. */
export const INTO = {
  idle: [],
  running: [started],
  waiting: [started, { type: "asked", ask: { kind: "question", text: "Which one?" } }],
  success: [started, { type: "turn_ended" }],
  failed: [started, { type: "turn_failed", error: { class: "error", label: "API error" } }],
  paused: [started, { type: "turn_failed", error: { class: "rate_limit", label: "Usage limit" } }],
} satisfies Record<string, Fact[]>;

type Options = Partial<Arrival> & { place?: Place; ago?: number; bornAgo?: number; read?: boolean };

/** The card of an agent that reported `facts` `ago` seconds before `NOW`. */
export function cardOf(name: string, facts: Fact[], options: Options = {}) {
  const { place = MAIN, ago = 1, bornAgo = ago, read, ...arrival } = options;
  const born = newAgent(
    { kind: "claude", cwd: "/src/ledger", muxInstance: "", hooked: true, name, pane: `%${name}`, ...arrival },
    { id: name, petName: "calm-heron", ordinal: 1 },
    NOW - bornAgo * 1000,
  );
  const agent = facts.reduce(
    (agent, fact) => nextAgent(agent, { ...fact, at: NOW - ago * 1000, source: "hook" }),
    born,
  );
  return makeCard(read ? { ...agent, readAt: NOW } : agent, place, DEFAULT_CONFIG, NOW);
}

export function modelOf(cards: Inputs["cards"], inputs: Partial<Inputs> = {}) {
  const room = { root: "/src/ledger", path: "~/src/ledger", config: DEFAULT_CONFIG, now: NOW };
  return buildModel({
    ...room,
    cards,
    processes: [],
    gitOf: () => undefined,
    alerts: [],
    focusKey: "Alt+p",
    ...inputs,
  });
}
