import { basename } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { inheritedLane, MAIN_LANE, type Places } from "../fleet/places.ts";
import type { PaneSpec } from "../mux/multiplexer.ts";
import { multiplexer } from "../mux/registry.ts";
import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import { roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import type { Call } from "../rpc/method.ts";
import { agentCommand, inheritedEnv } from "./command.ts";
import { runLaunchFile, writeLaunchFile } from "./launch-file.ts";
import { chainDepth, withinModeOf } from "./limits.ts";
import { choosePlacement, newTabName, type Placement } from "./placement.ts";
import { type AgentSeat, planSeats, type Seat } from "./plan.ts";
import type { LaunchRequest } from "./request.ts";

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
  prompted?: boolean;
}

/** A launch whose rows and files are written, and whose panes are about to be opened. */
export interface Prepared {
  cwd: string;
  placement: Placement;
  tabName: string;
  takesFocus: boolean;
  columns: PreparedPane[][];
}

/** Refuses a launch, or else writes its agents' records and its launch files. */
export function prepareLaunch(parts: Preparer, request: LaunchRequest, { id, caller }: Call): Prepared {
  const { room, settings, fleet, places, directory } = parts;
  const { paneVariables } = multiplexer(room.record.server?.mux);
  const env = { ...inheritedEnv(caller.env, paneVariables), ...room.variables(caller.env) };
  const cwd = request.cwd ?? (places.of(caller.cwd).checkout ? caller.cwd : places.root);
  const parent = directory.callingAgent(caller);
  const columns = planSeats(request, (program) => findProgram(program, env, cwd) !== undefined).map((column) =>
    column.map((seat) => withinModeOf(parent, seat)),
  );
  const seats = columns.flat();
  const depth = chainDepth(parent, settings.config["agents.max-chain-length"]);
  refuseTakenName(fleet, request.name);

  const { lane, channel } = chooseLane(parts, request, cwd, caller.env);
  const variables: Record<string, string> = lane === undefined ? {} : { RIMZ_CHANNEL: lane };
  const callerPane = room.paneOf(caller.env);
  const placement = choosePlacement(request, seats, { inPane: !!callerPane, isAgent: !!parent }, settings.config);

  const register = (seat: AgentSeat): Agent =>
    fleet.add({
      kind: seat.adapter.kind,
      role: seat.role,
      mode: seat.mode,
      name: request.name,
      description: request.description,
      cwd,
      lane,
      channel,
      pane: placement === "here" ? callerPane?.id : undefined,
      muxInstance: room.record.server?.instance ?? "",
      launch: { id, index: seats.indexOf(seat), depth, prompted: "prompt" in seat },
      statusDirectory: seat.adapter.statusFile?.directory(env),
      hooked: true,
      details: { model: request.model, effort: request.effort },
    });

  const preparePane = (seat: Seat): PreparedPane => {
    if (seat.type === "shell") return { cwd, argv: undefined, variables };
    const agent = seat.type === "agent" ? register(seat) : undefined;
    const command = agent && seat.type === "agent" ? agentCommand(parts, seat, request, agent, env) : undefined;
    const file = writeLaunchFile(roomPaths(room.state).launches, {
      argv: command?.argv ?? [seat.word],
      cwd,
      env: { ...env, ...variables, ...command?.variables },
      reports: !!agent,
      ownsPane: placement !== "here",
    });
    return { cwd, argv: runLaunchFile(file, paneVariables), file, agentId: agent?.id, prompted: "prompt" in seat };
  };

  return {
    cwd,
    placement,
    tabName: newTabName(request, seats),
    takesFocus: !request.background && !parent,
    columns: columns.map((column) => column.map(preparePane)),
  };
}

function chooseLane(
  { fleet, places }: Preparer,
  request: LaunchRequest,
  cwd: string,
  env: Env,
): Pick<Agent, "lane" | "channel"> {
  if (request.channel === undefined && request.cwd === undefined) return inheritedLane(env, cwd, fleet.live.values());
  const lane = request.channel ?? (cwd === places.root ? MAIN_LANE : basename(cwd));
  return lane === MAIN_LANE || lane === "" ? {} : { lane, channel: request.channel !== undefined };
}

function refuseTakenName(fleet: Fleet, name: string | undefined): void {
  const word = name?.toLowerCase();
  if (!word || !fleet.find((agent) => agent.name?.toLowerCase() === word || agent.petName === word)) return;
  throw new UserError("failed", `an agent named ${name} is already running`, {
    fix: `choose another name, or \`rimz agents stop @${name}\``,
  });
}
