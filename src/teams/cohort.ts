import type { Threshold } from "../config/kinds.ts";
import { DONE } from "../definitions/names.ts";
import type { Team } from "../definitions/team.ts";
import { UserError } from "../os/errors.ts";

/** What a running team needs of its definition. */
export interface Rules {
  leader: string | undefined;
  stages: string[];
  /** In declared order. */
  roles: { role: string; owns: string[]; flipCompact: Threshold }[];
  scratchFiles: string[];
}

/** What the agent that launched a team with a prompt is to hear of it. */
export interface Errand {
  launcher: string;
  /** The member that has the prompt, and the file for its last words. */
  leader: string;
  path: string;
  task: string;
  detached: boolean;
  since: number;
  /** It is `due` from a flip to `Done` until the leader has ended its turn. */
  state: "open" | "due" | "told";
}

/** The members of one launch of a team, through all their restarts and resumes. */
export interface Cohort {
  id: string;
  team: string;
  lane: string;
  checkout: string;
  /** As they were at the launch, before a member could have laid out a repository of its own for Git to obey. */
  git: { root: string; directory: string } | undefined;
  launchedAt: number;
  /** As of the last launch or resume, so that nothing depends on a file that may since have broken. */
  rules: Rules;
  /** The board still has the `Done` of an earlier cohort, which says nothing of this one's work. */
  foundDone?: boolean | undefined;
  /** What the board's Result held of earlier tasks when this one began. */
  earlierResult?: { length: number; hash: string } | undefined;
  errand?: Errand | undefined;
  /** The last re-wake's message. */
  rewake?: string | undefined;
}

export function rulesOf({ leader, stages, seats, scratchFiles }: Team): Rules {
  const roles = seats.map(({ role, owns, flipCompact }) => ({ role, owns, flipCompact }));
  return { leader, stages, roles, scratchFiles };
}

export function addressOf({ team, lane }: Pick<Cohort, "team" | "lane">): string {
  return `${team}#${lane}`;
}

export function hasBoard({ roles }: Rules): boolean {
  return roles.some(({ owns }) => owns.length > 0);
}

export function ownerOf({ roles }: Rules, stage: string | undefined): string | undefined {
  return roles.find(({ owns }) => stage !== undefined && owns.includes(stage))?.role;
}

/** Whether a member leaves a stage of its own for one that is not. */
export function isHandOff(rules: Rules, role: string | undefined, from: string | undefined, to: string): boolean {
  return role !== undefined && ownerOf(rules, from) === role && ownerOf(rules, to) !== role;
}

export function checkStage({ team, rules }: Cohort, stage: string): void {
  if (stage === DONE) return;
  if (!hasBoard(rules)) {
    throw new UserError("failed", `no role of ${team} owns a stage`, {
      fix: "add `owns` to a role in its definition",
    });
  }
  const stages = rules.stages.length > 0 ? rules.stages : rules.roles.flatMap(({ owns }) => owns);
  if (!stages.includes(stage)) {
    throw new UserError("failed", `${team} has no stage '${stage.slice(0, 80)}'`, {
      fix: `use one of these, spelt exactly: ${[...stages, DONE].join(", ")}`,
    });
  }
  if (ownerOf(rules, stage) !== undefined) return;
  throw new UserError("failed", `no role of ${team} owns ${stage}`, { fix: "add it to a role's `owns`" });
}

/** Why a team has no cohort where one was looked for. `live` are those that it has elsewhere. */
export function notLive(
  { team, lane }: { team: string; lane?: string | undefined },
  live: readonly Cohort[],
  defined: readonly { name: string }[],
): UserError {
  const name = lane === undefined ? team : addressOf({ team, lane });
  const names = defined.map((entry) => entry.name);
  if (live.length === 0 && !names.includes(team))
    return new UserError("failed", `there is no team ${team}`, { fix: `teams: ${names.join(", ")}` });
  return new UserError("failed", `${name} is not live`, {
    fix:
      live.length > 0 ? `live: ${live.map(addressOf).join(", ")}` : `bring it back with \`rimz teams resume ${name}\``,
  });
}
