import { DONE } from "../definitions/names.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { UserError } from "../os/errors.ts";
import { shellLine } from "../os/shell.ts";
import { stageOf } from "../worktrees/verdict.ts";

interface Parts {
  fleet: Fleet;
  directory: Directory;
}

/** The team that keeps other teams out of a checkout and a lane. */
export interface Hold extends NonNullable<Agent["team"]> {
  lane: string;
  /** Its members that run, or are starting. With none, it is the board that holds. */
  live: Agent[];
  /** One member, live or the last to end. */
  member: Agent;
}

/** What the agents of one launch share, through every resume. An agent typed by hand is alone in its own. */
export function groupOf({ launch, petName }: Agent): string {
  return launch?.id ?? petName;
}

/** A live member holds, and so does the last team to have worked there while its board is short of Done. */
export function holderOf(
  { fleet, directory }: Parts,
  where: { checkout: string } | { lane: string },
): Hold | undefined {
  const isThere = (agent: Agent): boolean =>
    "checkout" in where
      ? agent.team?.checkout === where.checkout
      : !!agent.team && directory.laneOf(agent) === where.lane;
  const last = (): Agent | undefined => {
    const agent = fleet.closed("checkout" in where ? where : { teamLane: where.lane }, 1)[0];
    if (!agent?.team) return undefined;
    const { checkout, cohort } = agent.team;
    const isLatest = () => holderOf({ fleet, directory }, { checkout })?.cohort === cohort;
    return ("checkout" in where ? (stageOf(checkout) ?? DONE) !== DONE : isLatest()) ? agent : undefined;
  };
  const member = fleet.find(isThere) ?? last();
  if (!member?.team) return undefined;
  const live = [...fleet.live.values().filter(({ team }) => team?.cohort === member.team?.cohort)];
  return { ...member.team, lane: directory.laneOf(member), live, member };
}

/** Refuses a team's fresh launch where another cohort has its checkout or its lane. */
export function refuseHeld(
  parts: Parts,
  team: { name: string; hasBoard: boolean },
  checkout: string,
  lane: string,
): void {
  const here = holderOf(parts, { checkout });
  // Two cohorts of one team can share a checkout only if they have no board to share.
  if (here && (here.name !== team.name || (team.hasBoard && here.live.length > 0))) throw held(checkout, here);
  const inLane = holderOf(parts, { lane });
  if (inLane && inLane.checkout !== checkout) throw held(`#${lane}`, inLane, ` in ${inLane.checkout}`);
}

function held(what: string, { name, lane, live, checkout }: Hold, where = ""): UserError {
  const address = shellLine([`${name}#${lane}`]);
  const why = live.length > 0 ? "it is running" : `its board is at ${stageOf(checkout)}`;
  return new UserError("failed", `${name}#${lane} holds ${what}${where}: ${why}`, {
    fix:
      live.length > 0
        ? `launch into another worktree with -w NAME, or \`rimz teams stop ${address}\``
        : waysOutOfHold(`${name}#${lane}`),
  });
}

/** What can be done about a stopped team that holds its checkout. */
export function waysOutOfHold(instance: string): string {
  const address = shellLine([instance]);
  return `pick it up with \`rimz teams resume ${address}\`, or release it with \`rimz teams flip ${address} Done "NOTE"\``;
}
