import { existsSync } from "node:fs";
import { MODES } from "../adapters/launch.ts";
import { adapterFor } from "../adapters/registry.ts";
import type { LaunchSettings, Overrides } from "../definitions/settings.ts";
import type { Team } from "../definitions/team.ts";
import type { Agent } from "../fleet/agent.ts";
import { UserError } from "../os/errors.ts";
import { tilde } from "../os/paths.ts";
import { type Checked, refuseTakenName } from "./check.ts";
import { groupOf } from "./cohorts.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";
import { type AgentSeat, agentSeat, agentsOf, type Seat, type Vocabulary } from "./seat.ts";
import { type Origin, vet } from "./vet.ts";

/** Why an agent has no conversation to pick up. After `/clear`, only the newest one counts. */
export function whyUnresumable({ kind, session, transcript }: Agent): string | undefined {
  const adapter = adapterFor(kind);
  if (!adapter?.resumeCommand) return `${adapter?.name ?? kind} cannot resume a conversation`;
  if (session === undefined) return "it has no conversation yet";
  return transcript === undefined || existsSync(transcript) ? undefined : "its conversation has no saved record";
}

/** New settings over saved ones. A new engine, in whichever way it is named, replaces the whole of the old. */
function replayed(saved: Overrides, changes: Overrides): Overrides {
  const { model, tier, ...rest } = saved;
  return { ...((changes.model ?? changes.tier ?? changes.agent) ? rest : saved), ...changes };
}

/** An agent as its definition has it today. With `lenient`, one whose definition fails returns without it. */
export function returningSeat(agent: Agent, changes: Overrides, vocabulary: Vocabulary, lenient = false): AgentSeat {
  const { kind, role, launch, mode, petName } = agent;
  const { catalogue } = vocabulary;
  const strict = mode === "plan" || mode === "ask" ? { mode } : {};
  const { mode: now } = agent.details;
  // The launch's flag would undo a stricter mode that the user has switched to since.
  const switched = mode && now && MODES.indexOf(now) < MODES.indexOf(mode) && { mode: now };
  const overrides = replayed({ ...(launch ? launch.overrides : strict), ...switched }, changes);
  const word = launch?.cell ?? kind;
  const settingsOf = (name: string, given: Overrides): LaunchSettings => {
    const cell = catalogue.cell(name, { ...given, resuming: kind });
    if (cell?.type === "agent") return cell.settings;
    throw new UserError("failed", `@${petName} was launched as ${name}, which is no longer defined`, {
      fix: "define it again, or launch another",
    });
  };
  const seatWith = (settings: LaunchSettings): AgentSeat => {
    const whyFresh = whyUnresumable(agent);
    return {
      ...agentSeat({ word, role }, settings, overrides, [], vocabulary),
      ...{ follows: agent, session: whyFresh ? undefined : agent.session, whyFresh },
      held: changes.mode ? undefined : launch ? launch.held : true,
    };
  };
  try {
    return seatWith(settingsOf(word, overrides));
  } catch (error) {
    if (!lenient || !(error instanceof UserError)) throw error;
    const bare = { ...settingsOf(kind, strict), profile: agent.profile, subagents: launch?.subagents };
    return { ...seatWith(bare), warning: `@${petName} returns without its profile: ${error.message}` };
  }
}

/** A team's definition, if it can still be read. */
export function teamOf({ team }: Agent, { catalogue }: Vocabulary): Team | undefined {
  try {
    return team && catalogue.team(team.name);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Puts the members of an earlier launch back in a layout: by role, and those without one by their place. */
export function reseat(columns: Seat[][], members: Agent[], seatOf: (member: Agent) => AgentSeat): Seat[][] {
  const seats = agentsOf(columns);
  const fill = (seat: AgentSeat): AgentSeat => {
    const member = members.find(({ role, launch }) =>
      seat.role ? role === seat.role : !role && launch?.index === seats.indexOf(seat),
    );
    const { prompt: _, ...unprompted } = seat;
    return member ? { ...seatOf(member), leads: seat.leads } : unprompted;
  };
  return columns.map((column) => column.map((seat) => (seat.type === "agent" ? fill(seat) : seat)));
}

/** Makes the refusals that hold for agents that come back. They go where the first of them was. */
export function checkReturn(parts: Preparer, origin: Origin, request: LaunchRequest, columns: Seat[][]): Checked {
  const { fleet } = parts;
  const returning = agentsOf(columns).flatMap(({ follows }) => follows ?? []);
  for (const agent of returning) {
    const { id, petName, cwd, session, name, ended } = agent;
    const twin = fleet.find(
      (other) => other.id !== id && (other.petName === petName || (!!session && other.session === session)),
    );
    if (twin) {
      throw new UserError("failed", `the conversation of @${petName} is open already`, {
        fix: `go to it with \`rimz agents focus ${twin.id}\``,
      });
    }
    if (!existsSync(cwd)) {
      throw new UserError("failed", `@${petName} worked in ${tilde(cwd, origin.env)}, which is gone`, {
        fix: "if that was a worktree, `rimz worktree restore` may bring it back",
      });
    }
    if (ended) refuseTakenName(fleet, name);
  }
  const [first] = returning as [Agent];
  const { cwd, lane, channel } = first;
  const vetted = vet(parts, origin, columns, ({ follows }) => follows?.cwd ?? cwd);
  const warnings = [
    ...agentsOf(columns).flatMap(({ warning }) => (warning ? { message: warning } : [])),
    ...vetted.warnings,
  ];
  return {
    ...{ ...origin, ...vetted, warnings, request, cwd, lane, channel },
    ...{ occasion: first.ended ? "resume" : "restart", team: teamOf(first, origin.vocabulary), group: groupOf(first) },
  };
}
