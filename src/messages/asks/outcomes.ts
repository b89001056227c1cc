import type { AgentEvent } from "../../adapters/events.ts";
import type { Agent } from "../../fleet/agent.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import { type Entry, entryOf, isBeingAnswered } from "../../fleet/ledger.ts";
import { decisionsOf } from "./open.ts";

/** A refusal ends the turn at once, though Codex says for a moment that it works. Nobody allows and interrupts so fast. */
const REFUSAL_MS = 250;

/** Agents report the answers to their questions, but no decision. This tells each from what follows it. */
export function tellOutcomes(fleet: Fleet): void {
  const tell = (id: string, event?: AgentEvent): void => {
    const agent = fleet.live.get(id);
    const outcome = agent && firstOutcome(agent, event);
    if (!outcome) return;
    const { entry, answers } = outcome;
    const { at = agent.activity.lastAt, source = agent.activity.level?.source ?? "command" } = event ?? {};
    fleet.apply(id, { type: "answered", answers, call: entry.call, child: entry.child, at, source });
    tell(id, event);
  };
  fleet.observed.on(({ agent, event }) => event.type === "answered" || tell(agent.id, event));
  // A change of level is no observed fact.
  fleet.changed.on((agents) => {
    for (const { id } of agents.filter((agent) => firstOutcome(agent)))
      queueMicrotask(() => fleet.write(() => tell(id)));
  });
}

function firstOutcome(agent: Agent, event?: AgentEvent): { entry: Entry; answers: string[] } | undefined {
  const { asks, ledger } = agent.activity;
  for (const entry of ledger) {
    if (entry.told || asks.some((ask) => entryOf(ledger, ask) === entry)) continue;
    const answers = outcomeOf(agent, entry, event && event.at >= entry.at ? event : undefined);
    if (answers) return { entry, answers };
  }
  return undefined;
}

function outcomeOf(agent: Agent, entry: Entry, event: AgentEvent | undefined): string[] | undefined {
  const prompt = event?.type === "turn_started" && !entry.child ? event.prompt : undefined;
  // What the user says after dismissing a question is its answer.
  if (entry.kind === "question") return prompt === undefined ? undefined : [prompt];
  if (entry.chosen && isBeingAnswered(entry, entry.workedAt ?? event?.at ?? agent.activity.lastAt)) return entry.chosen;

  const decisions = decisionsOf(agent, entry.kind);
  const decided = (grants: boolean): string[] | undefined => {
    const label = decisions.find((decision) => decision.grants === grants)?.label;
    return label === undefined ? undefined : [label];
  };
  const acceptance = decisions.find((decision) => decision.prompt !== undefined)?.prompt;
  if (acceptance !== undefined) {
    if (prompt !== undefined) return decided(prompt.startsWith(acceptance));
    return event?.type === "dismissed" ? decided(false) : undefined;
  }
  if (event?.type === "tool_ended" && event.call === entry.call && event.child === entry.child) return decided(true);
  return wasRefused(agent, entry) ? decided(false) : undefined;
}

function wasRefused({ activity: { turn, rested } }: Agent, { at, child, workedAt = Infinity }: Entry): boolean {
  if (child || !turn || turn.started.at > at || (turn.outcome && turn.outcome.kind !== "interrupted")) return false;
  const stoppedAt = turn.outcome?.at ?? rested?.at ?? 0;
  return stoppedAt > at && stoppedAt < workedAt + REFUSAL_MS;
}
