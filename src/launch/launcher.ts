import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { MAIN_LANE, type Places } from "../fleet/places.ts";
import type { Presence } from "../fleet/presence.ts";
import type { PaneSpec } from "../mux/multiplexer.ts";
import { multiplexer } from "../mux/registry.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { removeFile } from "../os/files.ts";
import { findProgram } from "../os/run.ts";
import { roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import { decideOnce } from "../rpc/calls.ts";
import { type Call, method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Store } from "../store/store.ts";
import { agentArgv, inheritedEnv } from "./command.ts";
import { runLaunchFile, writeLaunchFile } from "./launch-file.ts";
import { choosePlacement, LaunchRequest, type Placement, planSeats, type Seat } from "./plan.ts";

interface Parts {
  room: Room;
  store: Store;
  settings: Settings;
  fleet: Fleet;
  places: Places;
  directory: Directory;
  presence: Presence;
  /** A new tab gets its sidebar first, so that its panes are laid out in the space that is really theirs. */
  sidebarFor(tabWidth: number): { argv: string[]; width: number };
}

interface PreparedPane extends PaneSpec {
  file?: string;
  agentId?: string;
  prompted?: boolean;
}

/** A launch whose rows and files are written, and whose panes are about to be opened. */
interface Prepared {
  cwd: string;
  placement: Placement;
  tabName: string;
  takesFocus: boolean;
  columns: PreparedPane[][];
}

const RECHECK_MS = 3000;

export function launchMethods(parts: Parts) {
  const { room, store, fleet, directory, presence } = parts;
  return {
    "agents.launch": method(LaunchRequest, async (request, call) => {
      await presence.refresh();
      await room.assertSetup();
      const { decision: prepared, repeated } = decideOnce(store, call.id, () =>
        fleet.write(() => prepare(parts, request, call)),
      );
      const panes = prepared.columns.flat();
      if (prepared.placement !== "here") await (repeated ? confirm(parts, panes) : place(parts, prepared, call.caller));

      const addresses = directory.addresses(directory.viewpoint(call.caller).lane);
      const agents = panes.flatMap(({ agentId, prompted = false }) => {
        const agent = fleet.record(agentId ?? "");
        if (!agent) return [];
        const [handle, pane] = [
          addresses.get(agent.id) ?? `@${agent.petName}`,
          directory.paneAddress(agent.pane) ?? null,
        ];
        return {
          id: agent.id,
          handle,
          name: agent.name ?? agent.petName,
          kind: agent.kind,
          model: request.model ?? null,
          pane,
          prompted,
        };
      });
      const runHere = prepared.placement === "here" ? (panes[0]?.argv as [string, ...string[]]) : undefined;
      return { path: prepared.cwd, placement: prepared.placement, agents, runHere };
    }),
  };
}

function prepare(
  { room, settings, fleet, places, directory }: Parts,
  request: LaunchRequest,
  { id, caller }: Call,
): Prepared {
  const { paneVariables } = multiplexer(room.record.server?.mux);
  const env = { ...inheritedEnv(caller.env, paneVariables), ...room.variables(caller.env) };
  const cwd = request.cwd ?? (places.of(caller.cwd).checkout ? caller.cwd : places.root);
  const seats = planSeats(request, (program) => findProgram(program, env, cwd) !== undefined);
  const parent = directory.callingAgent(caller);
  const depth = chainDepth(parent, settings.config["agents.max-chain-length"]);
  refuseTakenName(fleet, request.name);

  const inherited = request.cwd === undefined ? caller.env.RIMZ_CHANNEL : undefined;
  const asked = request.channel ?? (inherited || (request.cwd && cwd !== places.root ? basename(cwd) : undefined));
  const lane = asked === MAIN_LANE ? undefined : asked;
  const channel =
    lane !== undefined && (request.channel !== undefined || fleet.find((agent) => agent.lane === lane)?.channel);
  const laneVariables: Record<string, string> = lane === undefined ? {} : { RIMZ_CHANNEL: lane };
  const callerPane = room.paneOf(caller.env);
  const placement = choosePlacement(
    request,
    seats.flat(),
    { inPane: !!callerPane, isAgent: !!parent },
    settings.config,
  );

  const preparePane = (seat: Seat): PreparedPane => {
    if (seat.type === "shell") return { cwd, argv: undefined, variables: laneVariables };
    const argv = seat.type === "agent" ? agentArgv(seat, request, cwd, env) : [seat.word];
    const agent =
      seat.type === "agent"
        ? fleet.add({
            ...{
              kind: seat.adapter.kind,
              role: seat.role,
              mode: seat.mode,
              name: request.name,
              description: request.description,
            },
            ...{ cwd, lane, channel, pane: placement === "here" ? callerPane?.id : undefined },
            muxInstance: room.record.server?.instance ?? "",
            launch: { id, index: seats.flat().indexOf(seat), depth },
            statusDirectory: seat.adapter.statusFile?.directory(env),
            hooked: true,
            details: { model: request.model, effort: request.effort },
          })
        : undefined;
    const launch = {
      argv,
      cwd,
      env: { ...env, ...laneVariables, ...(agent && agentVariables(agent)) },
      reports: !!agent,
      ownsPane: placement !== "here",
    };
    const file = writeLaunchFile(roomPaths(room.state).launches, launch);
    return { cwd, argv: runLaunchFile(file, paneVariables), file, agentId: agent?.id, prompted: "prompt" in seat };
  };
  const tabName = request.channel
    ? `#${request.channel}`
    : (request.name ??
      seats
        .flat()
        .map((seat) => seat.word)
        .join("+"));
  return {
    cwd,
    placement,
    tabName,
    takesFocus: !request.background && !parent,
    columns: seats.map((column) => column.map(preparePane)),
  };
}

function agentVariables({ id, kind, name, petName, role }: Agent): Record<string, string> {
  return {
    RIMZ_AGENT_ID: id,
    RIMZ_AGENT_KIND: kind,
    RIMZ_AGENT_NAME: name ?? petName,
    ...(role && { RIMZ_AGENT_ROLE: role }),
  };
}

function chainDepth(parent: Agent | undefined, limit: number): number {
  const depth = parent ? (parent.launch?.depth ?? 0) + 1 : 0;
  if (depth <= limit) return depth;
  throw new UserError("failed", `agents may launch one another only ${limit} times in a row`, {
    fix: "do the work here, or ask the user to launch it or to raise agents.max-chain-length",
  });
}

function refuseTakenName(fleet: Fleet, name: string | undefined): void {
  const word = name?.toLowerCase();
  if (word === undefined || !fleet.find((agent) => agent.name?.toLowerCase() === word || agent.petName === word))
    return;
  throw new UserError("failed", `an agent named ${name} is already running`, {
    fix: `choose another name, or \`rimz agents stop @${name}\``,
  });
}

async function place(
  parts: Parts,
  { placement, tabName, takesFocus, columns }: Prepared,
  caller: Caller,
): Promise<void> {
  const { room, fleet, presence, sidebarFor } = parts;
  const panes = columns.flat();
  const beside = placement === "split" ? room.paneOf(caller.env) : undefined;
  let opened: string[];
  try {
    // A pane that is too small to split gives way to a tab.
    const split = beside && (await room.session.split(beside, panes[0] as PaneSpec).catch(() => undefined));
    const openTab = () => room.session.openTab(tabName, columns, sidebarFor(room.activeTab?.width ?? 0));
    opened = split ? [split] : await room.inTurn(openTab);
  } catch (error) {
    abandon(fleet, panes);
    throw new UserError("failed", `could not open the panes (${errorMessage(error)})`, {
      fix: "enlarge the terminal, or launch fewer cells at a time",
    });
  }
  fleet.write(() => {
    for (const [index, { agentId = "" }] of panes.entries())
      fleet.update(agentId, (agent) => ({ ...agent, pane: opened[index] }));
  });
  const leader = panes.find((pane) => pane.prompted) ?? panes.find((pane) => pane.agentId);
  const lead = opened[leader ? panes.indexOf(leader) : 0];
  // The pane is gone already if its program ended at once.
  if (takesFocus && lead) await room.session.focus(lead).catch(() => {});
  await presence.refresh();
}

/** The server died under this call. A launch file that has deleted itself was run; none is ever started again. */
async function confirm({ fleet }: Parts, panes: PreparedPane[]): Promise<void> {
  const unstarted = (): PreparedPane[] => panes.filter(({ file }) => file !== undefined && existsSync(file));
  for (const deadline = Date.now() + RECHECK_MS; unstarted().length > 0 && Date.now() < deadline; ) await Bun.sleep(20);
  const lost = unstarted();
  if (lost.length === 0) return;
  abandon(fleet, lost);
  throw new UserError(
    "failed",
    `the room's server restarted, and ${lost.length} of ${panes.length} cells were not opened`,
    {
      fix: "see `rimz agents list`, and launch what is missing",
    },
  );
}

function abandon(fleet: Fleet, panes: PreparedPane[]): void {
  fleet.write(() => {
    for (const { file, agentId = "" } of panes) {
      if (file) removeFile(file);
      fleet.end(agentId, { source: "launch", cause: "its pane could not be opened", at: Date.now() });
    }
  });
}
