import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import type { PaneSpec } from "../mux/multiplexer.ts";
import { multiplexer } from "../mux/registry.ts";
import { roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import type { Call } from "../rpc/method.ts";
import type { Checked } from "./check.ts";
import { agentCommand } from "./command.ts";
import { runLaunchFile, writeLaunchFile } from "./launch-file.ts";
import { choosePlacement, newTabName, type Placement } from "./placement.ts";
import type { AgentSeat, Seat } from "./plan.ts";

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
  /** The agent beside which a subagent opens, whatever `placement` says. */
  parent: string | undefined;
  warnings: Checked["warnings"];
  columns: PreparedPane[][];
}

/** Writes a launch's records and its launch files. */
export function prepareLaunch(parts: Preparer, checked: Checked, { id, caller }: Call): Prepared {
  const { room, settings, fleet } = parts;
  const { request, purpose, env, cwd, launcher, depth, columns, lane, channel, warnings } = checked;
  const { paneVariables } = multiplexer(room.record.server?.mux);
  const seats = columns.flat();
  const parent = purpose === "subagent" ? launcher?.id : undefined;
  const variables: Record<string, string> = lane === undefined ? {} : { RIMZ_CHANNEL: lane };
  const callerPane = room.paneOf(caller.env);
  const placement = choosePlacement(request, seats, { inPane: !!callerPane, isAgent: !!launcher }, settings.config);

  const register = (seat: AgentSeat): Agent =>
    fleet.add({
      kind: seat.adapter.kind,
      role: seat.role,
      mode: seat.mode,
      name: request.name,
      description: request.description,
      parent,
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
    takesFocus: !request.background && !launcher,
    parent,
    warnings,
    columns: columns.map((column) => column.map(preparePane)),
  };
}
