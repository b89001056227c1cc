import type { Agent } from "../fleet/agent.ts";
import type { Status } from "../fleet/status.ts";
import type { Run } from "../runs/run.ts";

/** What a parent's card shows of a child that it launched with `rimz subagents`. */
export interface Subagent {
  run: Run;
  /** Absent once it has gone. */
  agent: Agent | undefined;
  status: Status;
  costUsd: number | undefined;
}

export function subagentOf(run: Run, agent: Agent | undefined): Subagent {
  const outcome = run.status === "completed" ? "success" : run.status === "canceled" ? "idle" : "failed";
  const asks = agent?.verdict.status === "waiting";
  return {
    run,
    agent,
    status: asks ? "waiting" : run.status === "running" ? "running" : outcome,
    costUsd: agent ? agent.details.costUsd : run.costUsd,
  };
}

/** An agent's cost with that of its children. Undefined where none of them names one. */
export function totalCost(agent: Agent, subagents: readonly Subagent[]): number | undefined {
  return subagents.reduce((sum, { costUsd }) => (costUsd ? (sum ?? 0) + costUsd : sum), agent.details.costUsd);
}
