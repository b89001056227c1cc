import type { AgentEvent } from "../../adapters/events.ts";
import type { Agent } from "../../fleet/agent.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import { type Entry, entryOf } from "../../fleet/ledger.ts";
import { decisionsOf } from "./open.ts";

/** Agents report the answers to their questions, but no decision. This tells each from what follows it. */
export function tellOutcomes(fleet: Fleet): void {
  fleet.observed.on(({ agent: { id, activity }, event }) => {
    if (event.type === "answered") return;
    for (const { at, call, child } of activity.ledger.filter(({ told }) => !told)) {
      // Each telling changes the agent.
      const agent = fleet.live.get(id);
      const entry = agent && entryOf(agent.activity.ledger, { asked: { at }, call, child });
      const answers = entry && !entry.told && outcomeOf(agent, entry, event);
      if (answers) fleet.apply(id, { type: "answered", answers, call, child, at: event.at, source: event.source });
    }
  });
}

function outcomeOf(agent: Agent, entry: Entry, event: AgentEvent): string[] | undefined {
  const { asks, ledger, turn } = agent.activity;
  if (event.at < entry.at || asks.some((ask) => entryOf(ledger, ask) === entry)) return undefined;
  const prompt = event.type === "turn_started" && !entry.child ? event.prompt : undefined;
  // What the user says after dismissing a question is its answer.
  if (entry.kind === "question") return prompt === undefined ? undefined : [prompt];
  if (entry.chosen) return entry.chosen;

  const decisions = decisionsOf(agent, entry.kind);
  const decided = (grants: boolean): string[] | undefined => {
    const label = decisions.find((decision) => decision.grants === grants)?.label;
    return label === undefined ? undefined : [label];
  };
  if (event.type === "tool_ended" && event.call === entry.call && event.child === entry.child) return decided(true);
  const acceptance = decisions.find((decision) => decision.prompt !== undefined)?.prompt;
  if (acceptance !== undefined && prompt !== undefined) return decided(prompt.startsWith(acceptance));
  if (event.type === "dismissed") return acceptance === undefined ? undefined : decided(false);
  // A refusal ends the turn at once. A tool that was allowed and then interrupted has been at work in between.
  const rests =
    event.type === "turn_interrupted" || (event.type === "level" && /^(rest|ready)$/.test(event.level ?? ""));
  const isRefusal =
    rests && !entry.child && !entry.worked && acceptance === undefined && turn?.outcome?.kind !== "done";
  return isRefusal ? decided(false) : undefined;
}
