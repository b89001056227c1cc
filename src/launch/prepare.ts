import { join } from "node:path";
import { refreshConsensusCopy } from "../definitions/install.ts";
import { putInPlace } from "../definitions/launch-parts.ts";
import type { Team } from "../definitions/team.ts";
import type { Agent } from "../fleet/agent.ts";
import { planStop, type StopPlan } from "../fleet/control.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import { findCheckout, gitDirectories } from "../git/checkout.ts";
import { excludePatterns } from "../git/exclude.ts";
import type { PaneSpec } from "../mux/multiplexer.ts";
import { multiplexer } from "../mux/registry.ts";
import { errorMessage } from "../os/errors.ts";
import { makeDirectory } from "../os/files.ts";
import { roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import type { Call } from "../rpc/method.ts";
import { arrivalOf } from "./arrival.ts";
import { type Checked, wantsEmpty } from "./check.ts";
import { agentCommand } from "./command.ts";
import { runLaunchFile, writeLaunchFile } from "./launch-file.ts";
import { choosePlacement, newTabName, type Placement } from "./placement.ts";
import { keepsBoard } from "./plan.ts";
import type { AgentSeat, Seat } from "./seat.ts";
import { markAt } from "./site.ts";
import { prepareTempUnit } from "./temp-unit.ts";
import { emptyDirectories, type Warning } from "./vet.ts";

export interface Preparer {
  room: Room;
  settings: Settings;
  fleet: Fleet;
  places: Places;
  directory: Directory;
}

export interface PreparedPane extends PaneSpec {
  argv: [string, ...string[]] | undefined;
  file?: string;
  agentId?: string;
  leads?: boolean;
  prompted?: boolean;
  /** The conversation that it picks up. */
  session?: string | undefined;
  whyFresh?: string | undefined;
}

interface TeamSummary extends Pick<Team, "name" | "leader"> {
  board: boolean;
  /** False for a seat that is added to a cohort, and for one that comes back. */
  is_new: boolean;
  signals: { signal: string; role: string }[];
}

/** A launch whose rows and files are written, and whose panes are about to be opened. */
export interface Prepared {
  cwd: string;
  lane: string | undefined;
  placement: Placement;
  tabName: string;
  takesFocus: boolean;
  /** The agent beside which a subagent opens, whatever `placement` says. */
  parent: string | undefined;
  /** The pane to split, if not the caller's. */
  beside: string | undefined;
  /** The live agent whose place in its tab this one takes. */
  replaces: StopPlan | undefined;
  team: TeamSummary | undefined;
  /** The cohort that ran there already. No pane is opened then. */
  running?: { leader: string | undefined; members: string[] };
  warnings: Warning[];
  columns: PreparedPane[][];
}

/** Writes a launch's records and its launch files. */
export function prepareLaunch(parts: Preparer, checked: Checked, { id, caller }: Call): Prepared {
  const { room, settings, fleet } = parts;
  const { request, purpose, cwd, launcher, columns, lane, team, occasion } = checked;
  const { paneVariables } = multiplexer(room.record.server?.mux);
  const seats = columns.flat();
  const callerPane = room.paneOf(caller.env);
  const usual = choosePlacement(request, seats, { inPane: !!callerPane, isAgent: !!launcher }, settings.config);
  const beside = usual === "here" || request.placement || seats.length > 1 ? undefined : checked.beside;
  const placement = beside === undefined ? usual : "split";
  const warnings = [...checked.warnings, ...(team ? prepareCheckout(team, checked) : [])];
  const outgoing = seats.flatMap((seat) =>
    seat.type === "agent" && seat.follows && !seat.follows.ended ? seat.follows : [],
  );

  const agentPane = (seat: AgentSeat): PreparedPane => {
    const env = { ...checked.env, ...checked.variables.get(seat.adapter.kind) };
    const arrival = arrivalOf(parts, checked, seat, id);
    if (wantsEmpty(seat, request)) {
      arrival.lane ??= parts.places.of(cwd).lane;
      arrival.cwd = join(emptyDirectories(room.state), crypto.randomUUID().slice(0, 8));
      makeDirectory(arrival.cwd);
    }
    const statusDirectory = seat.adapter.statusFile?.directory(env);
    const agent = fleet.add({ ...arrival, statusDirectory, pane: placement === "here" ? callerPane?.id : undefined });
    const { argv, variables, parts: files } = agentCommand(parts, seat, agent, env, prepareTempUnit(parts, agent, env));
    for (const message of putInPlace(files, env))
      if (!warnings.some((it) => it.message === message)) warnings.push({ message });
    const file = writeLaunchFile(roomPaths(room.state).launches, {
      ...{ argv, cwd: agent.cwd, env: { ...env, ...variables }, reports: true, ownsPane: placement !== "here" },
      after: outgoing[0]?.process?.pid,
      hint: purpose === "session" ? resumeHint(agent) : undefined,
      shell: purpose === "session" && markAt(agent.cwd) ? { ...checked.env, ...laneVariables(agent.lane) } : undefined,
    });
    const { leads, session, whyFresh } = seat;
    const pane = { cwd: agent.cwd, argv: runLaunchFile(file, paneVariables), file, agentId: agent.id };
    return { ...pane, leads, session, whyFresh, prompted: seat.prompt !== undefined };
  };

  const preparePane = (seat: Seat): PreparedPane => {
    if (seat.type === "agent") return agentPane(seat);
    if (seat.type === "shell") return { cwd, argv: undefined, variables: laneVariables(lane) };
    const env = { ...checked.env, ...laneVariables(lane) };
    const launch = { argv: seat.argv, cwd, env, reports: false, ownsPane: placement !== "here" };
    const file = writeLaunchFile(roomPaths(room.state).launches, launch);
    return { cwd, argv: runLaunchFile(file, paneVariables), file };
  };

  return {
    ...{ cwd, lane, placement, beside, warnings },
    tabName: newTabName(request, seats, checked),
    takesFocus: !request.background && !launcher,
    parent: purpose === "subagent" ? launcher?.id : undefined,
    replaces: occasion === "restart" && outgoing[0] ? planStop(room, outgoing[0]) : undefined,
    team: team && {
      ...{ name: team.name, board: keepsBoard(team), is_new: occasion === "launch", leader: team.leader },
      signals: team.seats.flatMap(({ role, signals }) => signals.map(({ signal }) => ({ signal, role }))),
    },
    columns: columns.map((column) => column.map(preparePane)),
  };
}

function laneVariables(lane: string | undefined): Record<string, string> {
  return lane === undefined ? {} : { RIMZ_CHANNEL: lane };
}

function resumeHint({ petName }: Agent): string {
  return `To pick it up again: rimz agents resume @${petName}`;
}

/** A team can work without either of these, so a failure only warns. */
function prepareCheckout({ scratchFiles, consensus }: Team, { cwd, env }: Checked): Warning[] {
  try {
    if (findCheckout(cwd)?.root === cwd) excludePatterns(gitDirectories(cwd).common, scratchFiles);
    if (consensus === "builtin") refreshConsensusCopy(env);
    return [];
  } catch (error) {
    return [{ message: `the team's files could not be set up (${errorMessage(error)})` }];
  }
}
