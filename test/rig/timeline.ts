import type { AgentEvent } from "../../src/adapters/events.ts";
import { type Agent, newAgent, nextAgent, rejudge } from "../../src/fleet/agent.ts";

/** Plays events to a new agent as the fleet would, with its clock, and gives each status that it went through. */
export function play(events: readonly AgentEvent[], end = Infinity) {
  const arrival = { kind: "any", cwd: "/project", muxInstance: "mux", hooked: true };
  let agent = newAgent(arrival, { id: "agent_1", petName: "calm-otter", ordinal: 1 }, 0);
  const story: string[] = [];
  const become = (next: Agent) => {
    if (next.verdict.status !== agent.verdict.status) story.push(next.verdict.status);
    agent = next;
  };
  const passTime = (now: number) => {
    while (agent.verdict.until !== undefined && agent.verdict.until <= now) become(rejudge(agent, agent.verdict.until));
  };
  for (const event of events) {
    passTime(event.at);
    become(nextAgent(agent, event));
  }
  passTime(end);
  return { agent, story: story.join(" ") };
}
