import { existsSync } from "node:fs";
import type { Team } from "../definitions/team.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { UserError } from "../os/errors.ts";
import { type Env, isWithin, userHome } from "../os/paths.ts";
import { shellLine } from "../os/shell.ts";
import type { Caller } from "../rpc/protocol.ts";
import { groupOf, holderOf, refuseHeld } from "./cohorts.ts";
import { checkChild } from "./limits.ts";
import { keepsBoard, lineupOf, type Plan, planSeats } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";
import { type AgentSeat, agentsOf, type Seat } from "./seat.ts";
import { childSite, chooseSite, directoryFor, type Site, teamSite } from "./site.ts";
import { type Origin, originOf, type Purpose, type Vetted, vet } from "./vet.ts";

/** A `seat` is added to a team's cohort. A `resume` brings back agents that have ended, and a `restart` a live one. */
type Occasion = "launch" | "seat" | "resume" | "restart";

/** A launch that nothing speaks against. */
export interface Checked extends Site, Origin, Vetted {
  request: LaunchRequest;
  occasion: Occasion;
  /** The definition of the team that its agents are members of. */
  team: Team | undefined;
  /** The earlier launch that they belong to. */
  group?: string | undefined;
  /** A pane to split, where the caller does not give its own. */
  beside?: string | undefined;
  /** The same cohort runs there already, so nothing is launched. */
  running?: Agent[] | undefined;
}

/** Makes every refusal, and writes nothing. The request's worktree need not exist yet. */
export function checkLaunch(parts: Preparer, request: LaunchRequest, caller: Caller, purpose: Purpose): Checked {
  const { fleet, places } = parts;
  const parent = purpose === "subagent" ? parts.directory.callingAgent(caller) : undefined;
  const isPlanned = request.tree && !existsSync(request.tree.path);
  const cwd = isPlanned ? places.root : directoryFor(parts, request, caller, parent);
  const origin = originOf(parts, caller, purpose, cwd);
  const here = purpose === "session" ? cohortHere(parts, request, caller) : undefined;
  const isGeneral =
    parent && request.spec === "general" && !origin.vocabulary.catalogue.cell("general", {}, "subagents");
  const plan = planSeats(isGeneral ? { ...request, spec: parent.kind } : request, origin.vocabulary, here?.name);
  if (purpose !== "session") refuseUnattended(plan.columns.flat(), request, cwd, origin.env);
  if (parent) for (const seat of agentsOf(plan.columns)) checkChild(parent, seat);
  refuseTakenName(fleet, request.name);

  const team = purpose === "session" ? plan.team : undefined;
  const site = parent ? childSite(parts, request, caller, parent) : chooseSite(parts, request, caller);
  const place = team ? placeTeam(parts, request, caller, { ...plan, team }) : placeCells(parts, request, plan, site);
  const cwdOf = (seat: AgentSeat) => (wantsEmpty(seat, request) ? undefined : isPlanned ? cwd : place.cwd);
  return { ...origin, ...vet(parts, origin, plan.columns, cwdOf), request, team, ...place };
}

export function wantsEmpty({ settings, follows }: AgentSeat, { cwd }: LaunchRequest): boolean {
  return settings.emptyDir === true && cwd === undefined && !follows;
}

type Placed = Site & Pick<Checked, "occasion" | "group" | "beside" | "running">;

/** The cohort of the lane that a launch goes to, or of the worktree. */
function cohortHere(parts: Preparer, { tree, channel, cwd }: LaunchRequest, caller: Caller) {
  if (tree) return holderOf(parts, { checkout: tree.path });
  const lane = channel ?? (cwd === undefined ? parts.directory.viewpoint(caller).lane : undefined);
  return lane === undefined ? undefined : holderOf(parts, { lane });
}

function placeCells({ fleet }: Preparer, { tree }: LaunchRequest, { columns }: Plan, site: Site): Placed {
  const lineup = tree && agentsOf(columns).length > 1 ? lineupOf(columns) : undefined;
  const twin =
    lineup && fleet.find(({ launch, cwd, team }) => !team && launch?.lineup === lineup && isWithin(cwd, site.cwd));
  const running = twin ? [...fleet.live.values().filter((agent) => groupOf(agent) === groupOf(twin))] : undefined;
  return { ...site, occasion: "launch", running };
}

function placeTeam(parts: Preparer, request: LaunchRequest, caller: Caller, plan: Plan & { team: Team }): Placed {
  const { team, isWhole } = plan;
  const site = teamSite(parts, request, caller, team.name);
  const { cwd: checkout, lane = "" } = site;
  if (isWhole) {
    const twin = holderOf(parts, { lane });
    if (twin?.name === team.name && twin.checkout === checkout && twin.live.length > 0)
      return { ...site, occasion: "launch", running: twin.live };
  }
  const near = isWhole ? [] : [cohortHere(parts, request, caller), holderOf(parts, { checkout })];
  const cohort = near.find((hold) => hold?.name === team.name);
  if (!cohort) {
    refuseHeld(parts, { name: team.name, hasBoard: keepsBoard(team) }, checkout, lane);
    return { ...site, occasion: "launch" };
  }
  const taken = cohort.live.find(({ role }) => role && agentsOf(plan.columns).some((seat) => seat.role === role));
  if (taken) {
    throw new UserError("failed", `@${taken.role} is running in ${team.name}#${cohort.lane} already`, {
      fix: `message it, or start it again with \`rimz agents restart ${shellLine([`@${taken.role}#${cohort.lane}`])}\``,
    });
  }
  const { member, live } = cohort;
  const joined = { cwd: cohort.checkout, lane: cohort.lane, channel: member.channel };
  return { ...joined, occasion: "seat", group: cohort.cohort, beside: live.at(-1)?.pane };
}

export function refuseUnattended([seat, ...more]: Seat[], { spec }: LaunchRequest, cwd: string, env: Env): void {
  if (seat?.type !== "agent" || more.length > 0)
    throw new UserError("usage", `a run is one agent, and '${spec}' is not`, { fix: "name one, such as claude" });
  if (seat.prompt === undefined)
    throw new UserError("usage", "a run needs a prompt", { fix: "say what to do, after the agent's name" });
  if (cwd === userHome(env) && !seat.settings.emptyDir) {
    throw new UserError("usage", "a run does not start in your home directory", {
      fix: "change to a project, or name one with --cwd",
    });
  }
}

export function refuseTakenName(fleet: Fleet, name: string | undefined): void {
  const word = name?.toLowerCase();
  if (!word || !fleet.find((agent) => agent.name?.toLowerCase() === word || agent.petName === word)) return;
  throw new UserError("failed", `an agent named ${name} is already running`, {
    fix: `choose another name, or \`rimz agents stop @${name}\``,
  });
}
