import { UserError } from "../../os/errors.ts";
import type { Target } from "../../teams/select.ts";
import { required, valued } from "../command.ts";

export const cohortArgument = required("A team, or TEAM#LANE where it is live in several");
export const laneFlag = valued("NAME", "The lane or worktree, instead of #LANE", { short: "w" });

/** `TEAM`, `TEAM#LANE` or `#LANE`, with the lane of a `-w`. */
export function splitTarget(word: string, worktree: string | undefined): Partial<Target> {
  const [, team, lane] = /^([^#]*)(?:#(.*))?$/s.exec(word) ?? [];
  if (lane !== undefined && worktree !== undefined)
    throw new UserError("usage", `${word} already names a lane`, { fix: "leave -w out" });
  if (lane === "") throw new UserError("usage", `${word} names no lane`, { fix: "write it as TEAM#LANE" });
  return { team: team || undefined, lane: lane ?? worktree?.replace(/^#/, "") };
}

export function targetOf(word: string, worktree?: string): Target {
  const { team, lane } = splitTarget(word, worktree);
  if (team !== undefined) return { team, lane };
  throw new UserError("usage", `'${word}' names no team`, { fix: "give TEAM or TEAM#LANE from `rimz teams list`" });
}

/** Takes a leading `TEAM#LANE` off the words of `flip` or `record`. */
export function leadingTarget(words: readonly (string | undefined)[]): { target: Target | undefined; rest: string[] } {
  const [first = "", ...others] = words.filter((word) => word !== undefined);
  if (others.length === 2 && /^[a-z][\w-]*$/.test(first) && /^[A-Z]/.test(others[0] ?? "")) {
    throw new UserError("usage", `'${first}' is no team's address`, {
      fix: `write it as ${first}#LANE, or leave it out in the team's own worktree`,
    });
  }
  return /^[\w-]*#/.test(first)
    ? { target: targetOf(first), rest: others }
    : { target: undefined, rest: [first, ...others] };
}
