import { existsSync } from "node:fs";
import type { Fleet } from "../fleet/fleet.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { removeFile } from "../os/files.ts";
import type { Room } from "../room/room.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Placement } from "./placement.ts";
import type { Prepared, PreparedPane } from "./prepare.ts";

export interface Opener {
  room: Room;
  fleet: Fleet;
  /** A new tab gets its sidebar first, so that its panes are laid out in the space that is really theirs. */
  sidebarFor(tabWidth: number): { argv: string[]; width: number };
}

const RECHECK_MS = 3000;

/** Gives where the panes went: a pane that is too small to split gives way to a tab. */
export async function openPanes(
  { room, fleet, sidebarFor }: Opener,
  { placement, tabName, takesFocus, columns }: Prepared,
  caller: Caller,
): Promise<Placement> {
  const panes = columns.flat();
  const beside = placement === "split" ? room.paneOf(caller.env) : undefined;
  const split = beside && panes[0] && (await room.session.split(beside, panes[0]).catch(() => undefined));
  const openTab = (): Promise<string[]> =>
    room.session.openTab(tabName, columns, sidebarFor(room.activeTab?.width ?? 0));
  let opened: string[];
  try {
    opened = split ? [split] : await room.inTurn(openTab);
  } catch (error) {
    abandon(fleet, panes);
    throw new UserError("failed", `could not open the panes (${errorMessage(error)})`, {
      fix: "enlarge the terminal, or launch fewer cells at a time",
    });
  }
  fleet.write(() => {
    for (const [index, { agentId = "" }] of panes.entries()) {
      fleet.update(agentId, (agent) => ({ ...agent, pane: opened[index] }));
    }
  });
  const leader = panes.find((pane) => pane.prompted) ?? panes.find((pane) => pane.agentId);
  const lead = opened[leader ? panes.indexOf(leader) : 0];
  // The pane is gone already if its program ended at once.
  if (takesFocus && lead) await room.session.focus(lead).catch(() => {});
  return split ? "split" : "tab";
}

/** The server died under this call. A launch file that has deleted itself was run; none is ever started again. */
export async function confirmPanes(fleet: Fleet, { columns }: Prepared): Promise<void> {
  const panes = columns.flat();
  const unstarted = (): PreparedPane[] => panes.filter(({ file }) => file !== undefined && existsSync(file));
  for (const deadline = Date.now() + RECHECK_MS; unstarted().length > 0 && Date.now() < deadline; ) await Bun.sleep(20);
  const lost = unstarted();
  if (lost.length === 0) return;
  abandon(fleet, lost);
  const message = `the room's server restarted, and ${lost.length} of ${panes.length} cells were not opened`;
  throw new UserError("failed", message, { fix: "see `rimz agents list`, and launch what is missing" });
}

function abandon(fleet: Fleet, panes: PreparedPane[]): void {
  fleet.write(() => {
    for (const { file, agentId = "" } of panes) {
      if (file) removeFile(file);
      fleet.end(agentId, { source: "launch", cause: "its pane could not be opened", at: Date.now() });
    }
  });
}
