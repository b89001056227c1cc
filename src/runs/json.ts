import type { Agent } from "../fleet/agent.ts";
import type { Parts } from "./parts.ts";
import type { Run } from "./run.ts";

export type RunJson = ReturnType<typeof runJson>;

export function timestamp(at: number | undefined): string | null {
  return at === undefined ? null : new Date(at).toISOString();
}

/** The stable form of a run. What is unknown is null, and never left out. */
export function runJson(parts: Pick<Parts, "runs" | "fleet" | "room" | "places" | "directory">, run: Run) {
  const { runs, fleet, room, places, directory } = parts;
  const agent = fleet.record(run.agent) as Agent;
  const { prompt, answer } = runs.textsOf(run);
  const { verify, usage, parked } = run;
  return {
    run_id: run.id,
    workspace_id: room.record.id,
    kind: agent.kind,
    agent_id: agent.id,
    agent_name: run.name,
    session_id: agent.session ?? null,
    pane_id: directory.paneAddress(agent.pane) ?? null,
    prompt,
    worktree_path: places.of(agent.cwd).checkout ?? agent.cwd,
    permission_mode: agent.mode ?? null,
    budget: null,
    status: run.status,
    last_message: answer,
    error: run.error ?? null,
    failure_tail: run.tail ?? null,
    verify: verify
      ? {
          command: verify.command,
          attempts: verify.attempt,
          max_attempts: verify.maxAttempts,
          exit: verify.exit ?? null,
        }
      : null,
    transcript_path: agent.transcript ?? null,
    cost_usd: agent.details.costUsd ?? null,
    input_tokens: usage?.input ?? null,
    output_tokens: usage?.output ?? null,
    started_at: timestamp(run.startedAt),
    deadline_at: timestamp(run.deadline),
    updated_at: timestamp(run.updatedAt),
    completed_at: timestamp(run.endedAt),
    parked_at: timestamp(run.status === "running" && fleet.turns.current(agent.id) ? undefined : parked?.at),
  };
}
