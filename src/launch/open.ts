import { existsSync } from "node:fs";
import { openPane, type StopPlan, stopAgent } from "../fleet/control.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Presence } from "../fleet/presence.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { removeFile } from "../os/files.ts";
import { log } from "../os/log.ts";
import type { Room } from "../room/room.ts";
import type { Caller } from "../rpc/protocol.ts";
import { type Placement, type Spot, subagentSpot } from "./placement.ts";
import type { Prepared, PreparedPane } from "./prepare.ts";

export interface Opener {
  room: Room;
  fleet: Fleet;
  directory: Directory;
  presence: Presence;
  /** A new tab gets its sidebar first, so that its panes are laid out in the space that is really theirs. */
  sidebarFor(tabWidth: number): { argv: string[]; width: number };
}

const RESTARTED = "it was restarted";

/** Gives where the panes went: a pane that is too small to split gives way to a tab. */
export async function openPanes(parts: Opener, prepared: Prepared, caller: Caller): Promise<Placement> {
  const { room, fleet, sidebarFor } = parts;
  const { takesFocus, columns, replaces } = prepared;
  const panes = columns.flat();
  const { spot, tabName } = destination(parts, prepared, caller);
  const inTab = async (first: PreparedPane): Promise<string | undefined> =>
    replaces ? replace(parts, replaces, first) : spot && room.session.split(spot.pane, first, spot.side);
  const split = panes[0] && (await inTab(panes[0]).catch(() => undefined));
  const openTab = (): Promise<string[]> =>
    room.session.openTab(tabName, columns, sidebarFor(room.activeTab?.width ?? 0));
  let opened: string[];
  try {
    opened = split ? [split] : await room.inTurn(openTab);
  } catch (error) {
    abandon(fleet, panes);
    throw new UserError("failed", `could not open the panes (${errorMessage(error)})`, {
      fix: /space/.test(errorMessage(error))
        ? "enlarge the terminal, or launch fewer cells at a time"
        : "see `rimz doctor`, and launch again",
    });
  }
  fleet.write(() => {
    for (const [index, { agentId = "" }] of panes.entries()) {
      // One that has reported already knows best which pane it is in.
      fleet.update(agentId, (agent) => (agent.process ? agent : { ...agent, pane: opened[index] }));
    }
  });
  if (replaces) await stopAgent(parts, replaces, RESTARTED).catch((error) => log("could not end an agent", error));
  const leader = panes.find((pane) => pane.leads) ?? panes.find((pane) => pane.agentId);
  const lead = opened[leader ? panes.indexOf(leader) : 0];
  // The pane is gone already if its program ended at once.
  if (takesFocus && lead) await room.session.focus(lead).catch(() => {});
  else if (!split && lead && lead !== opened[0]) await room.session.select(lead).catch(() => {});
  return split ? "split" : "tab";
}

/** Between two listings, so that none shows the old process as a stranger in a pane without an agent. */
function replace({ room, fleet }: Opener, old: StopPlan, spec: PreparedPane): Promise<string | undefined> {
  return room.inTurn(async () => {
    const pane = openPane(room, old);
    const opened = pane && (await room.session.replace(pane.id, spec));
    if (opened) fleet.write(() => fleet.end(old.id, { source: "process", cause: RESTARTED, at: Date.now() }));
    return opened;
  });
}

function destination(
  { room, fleet, directory }: Opener,
  { placement, tabName, beside, parent: parentId = "" }: Prepared,
  caller: Caller,
): { spot: Spot | undefined; tabName: string } {
  const parent = fleet.record(parentId);
  if (!parent) {
    const pane = placement === "split" ? (room.panes.get(beside ?? "") ?? room.paneOf(caller.env)) : undefined;
    return { spot: pane && { pane }, tabName };
  }
  const lane = directory.laneOf(parent);
  const inLane = [...fleet.live.values()].filter((agent) => agent.parent && directory.laneOf(agent) === lane);
  const own = inLane.filter((agent) => agent.parent === parent.id);
  const [ownPanes, lanePanes] = [new Set(own.map(({ pane }) => pane)), new Set(inLane.map(({ pane }) => pane))];
  return {
    spot: subagentSpot(room.layout?.tabs ?? [], parent.pane, ownPanes, lanePanes),
    tabName: `#${lane} subagents`,
  };
}

/** The server died under this call. A launch file that has deleted itself was run, and these were not. */
export async function unstartedPanes(panes: PreparedPane[], patienceMs: number): Promise<PreparedPane[]> {
  const unstarted = (): PreparedPane[] => panes.filter(({ file }) => file !== undefined && existsSync(file));
  for (const deadline = Date.now() + patienceMs; unstarted().length > 0 && Date.now() < deadline; ) await Bun.sleep(20);
  return unstarted();
}

export function abandon(fleet: Fleet, panes: PreparedPane[]): void {
  fleet.write(() => {
    for (const { file, agentId = "" } of panes) {
      if (file) removeFile(file);
      fleet.end(agentId, { source: "launch", cause: "its pane could not be opened", at: Date.now() });
    }
  });
}
