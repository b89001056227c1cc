import type { Agent } from "../../fleet/agent.ts";
import { exitCodeOf } from "../../fleet/exit.ts";
import type { Death, Ending } from "../../room/ending.ts";

/** Ends that nobody is known to have asked for. The signals are those of a hang-up and of a shutdown. */
const UNEXPLAINED = /^(the room closed|its pane closed|its process ended|ended by signal (1|9|15))$/;
const NEVER_OPENED = /^(it never started|its pane could not be opened)$/;

export function isFailedReturn({ follows, ended, activity }: Agent): boolean {
  const failedToStart = activity.startingSince !== undefined && (exitCodeOf(ended) ?? 0) > 0;
  return follows !== undefined && (failedToStart || NEVER_OPENED.test(ended?.cause ?? ""));
}

/** Runs and subagents never return: they fail, and their callers are told so. */
export function isSession({ launch, parent }: Agent): boolean {
  return !launch?.isRun && parent === undefined;
}

/** Whether an agent's end could be the room's, or is that of a return which did not come about. */
export function mayBeLost(agent: Agent): boolean {
  const cause = agent.ended?.cause ?? "";
  return isSession(agent) && (UNEXPLAINED.test(cause) || isFailedReturn(agent));
}

/** The one among `others` that has this agent's conversation, or its seat in a team. */
export function rivalOf({ session, team, role }: Agent, others: readonly Agent[]): Agent | undefined {
  return others.find(
    (other) =>
      (session !== undefined && other.session === session) ||
      (team !== undefined && role !== undefined && other.role === role && other.team?.checkout === team.checkout),
  );
}

/** Those that a rebirth leaves parked: all but the `max` most recently active. A team's seats do not count. */
export function beyondLimit(agents: readonly Agent[], max: number): Agent[] {
  const counted = agents.filter(({ team }) => !team);
  return counted.sort((a, b) => b.activity.lastAt - a.activity.lastAt).slice(max);
}

export function nameOf({ name, petName }: Agent): string {
  return name ?? petName;
}

export function deathOf(ending: Ending, lost: readonly Agent[]): Death | undefined {
  if (lost.length === 0) return undefined;
  return { ...ending, lost: lost.map((agent) => ({ id: agent.id, kind: agent.kind, name: nameOf(agent) })) };
}
