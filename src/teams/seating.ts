import { findCheckout, gitDirectories } from "../git/checkout.ts";
import type { Launched } from "../launch/launcher.ts";
import { readBoard } from "../worktrees/board.ts";
import { type Cohort, ownerOf, rulesOf } from "./cohort.ts";
import { isDone, markResult } from "./ledger.ts";
import { rewake } from "./notices.ts";
import type { Parts } from "./parts.ts";

/** Inside the transaction that registers members: of a new cohort, or of one that comes back or gains a seat. */
export function seat(parts: Parts, { agents, team, occasion, launcher, prompted, request }: Launched): void {
  const { cohorts, boards, directory, errands } = parts;
  for (const agent of agents) if (agent.follows !== undefined) errands.handOver(agent);
  const first = agents.find((agent) => agent.team);
  if (!first?.team) return;
  const { name, cohort: id, checkout } = first.team;
  const known = cohorts.get(id);
  const rules = team ? rulesOf(team) : (known?.rules ?? { leader: undefined, stages: [], roles: [], scratchFiles: [] });
  const root = findCheckout(checkout)?.root;
  // Where it was outside Git, it stays so: a repository there now may be a member's work.
  const git = root === undefined || (known && !known.git) ? undefined : { root, directory: gitDirectories(root).own };
  const cohort = {
    ...known,
    id,
    team: name,
    lane: directory.laneOf(first),
    checkout,
    git,
    rules,
    foundDone: known ? known.foundDone : isDone(boards.of(checkout)),
    earlierResult: known ? known.earlierResult : earlierResult(parts, checkout),
    launchedAt: Date.now(),
  };
  cohorts.open(cohort);

  const stage = boards.of(checkout)?.stage.name;
  const owner = agents.find(({ role }) => role !== undefined && role === ownerOf(rules, stage));
  if (owner && stage !== undefined) rewake(parts, cohort, owner, stage);
  if (occasion !== "launch" || !launcher || !prompted) return;
  const task = request.description ?? request.prompt ?? "";
  errands.begin(cohort, launcher, prompted, { task, detached: request.detach === true });
}

/** A new cohort begins a task on a finished board, and otherwise carries on with the last one's. */
function earlierResult({ boards, cohorts }: Parts, checkout: string): Cohort["earlierResult"] {
  if (isDone(boards.of(checkout))) return markResult(readBoard(checkout));
  return cohorts.lastStopped.find((cohort) => cohort.checkout === checkout)?.earlierResult;
}
