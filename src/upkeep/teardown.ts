import { basename } from "node:path";
import { adapters } from "../adapters/registry.ts";
import type { Session } from "../mux/multiplexer.ts";
import { multiplexer } from "../mux/registry.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { listDirectory, removeFile } from "../os/files.ts";
import { takeLock } from "../os/lock.ts";
import { endProcesses, type ProcessId, processTree } from "../os/process.ts";
import { processTable } from "../os/process-table.ts";
import { roomPaths } from "../room/paths.ts";
import { readRecord } from "../room/record.ts";
import { listSpool } from "../spool/open-rooms.ts";
import type { Removal } from "./removal.ts";

export interface Teardown {
  hadSession: boolean;
  /** How many processes ran in its panes, and the pids of those that would not end. */
  processes: number;
  survivors: number[];
}

const SERVER_GRACE_MS = 500;
const PANE_GRACE_MS = 2000;
const TRIES = 20;

/**
 * Ends a room's server, its session and all that runs in its panes, and keeps its state. It asks the server nothing,
 * so a frozen or failing one is no obstacle. `afterwards` runs before another server can start.
 */
export function tearDown(state: string, removal: Removal, afterwards?: () => void): Promise<Teardown> {
  return withoutServer(state, async () => {
    const closed = await closeSession(state);
    afterwards?.();
    listSpool(removal.home, { name: basename(state), spool: roomPaths(state).spool, muxPid: undefined });
    await removal.removeSocket(state);
    removeFile(roomPaths(state).address);
    return closed;
  });
}

/** Stops a room's server, and holds its lock while `work` runs so that no other can start. */
export async function withoutServer<Result>(state: string, work: () => Promise<Result>): Promise<Result> {
  // A command that waits on the room starts the server again, and may get there first.
  for (let attempt = 0; attempt < TRIES; attempt++) {
    await endProcesses(serverProcesses(state), SERVER_GRACE_MS);
    const lock = takeLock(roomPaths(state).lock);
    if (!lock) continue;
    try {
      return await work();
    } finally {
      lock.close();
    }
  }
  throw new UserError("failed", `another process holds ${roomPaths(state).lock}`, {
    fix: "wait for any other `rimz reset` or `rimz gc` to finish, then try again",
  });
}

/** The restart loops come first, or they would bring their servers back. */
function serverProcesses(state: string): ProcessId[] {
  const pids =
    process.platform === "linux"
      ? listDirectory("/proc").map(Number).filter(Boolean)
      : processTree(1, () => true).map(({ pid }) => pid);
  // Joined, because `ps` does not say where one word ends.
  const lines = pids.map((pid) => ({ pid, line: processTable.argv(pid).join(" ") }));
  const ours = lines.filter(({ line }) => line.endsWith(` ${state}`));
  const loops = ours.filter(({ line }) => line.startsWith("/bin/sh -c ") && line.includes(" rimz-supervisor "));
  const servers = ours.filter(({ line }) => line.endsWith(` serve ${state}`));
  return [...loops, ...servers].flatMap(({ pid }) => processTree(pid, (info) => info.pid !== process.pid));
}

async function closeSession(state: string): Promise<Teardown> {
  const server = readRecord(state)?.server;
  if (!server) return { hadSession: false, processes: 0, survivors: [] };
  // This command may run in one of the panes.
  process.on("SIGHUP", () => {});
  const session = multiplexer(server.mux).connect(server, state, () => {});
  try {
    const { hadSession, processes } = await closePanes(session);
    await session.release();
    const survivors = await endProcesses(processes, PANE_GRACE_MS);
    return { hadSession, processes: processes.length, survivors: survivors.map(({ pid }) => pid) };
  } catch (error) {
    throw new UserError("failed", `could not close the room's session: ${errorMessage(error)}`, {
      fix: `see \`rimz doctor\`; as a last resort, \`kill -9 ${server.pid}\` ends ${server.mux} with all its sessions`,
    });
  } finally {
    session.disconnect();
  }
}

async function closePanes(session: Session): Promise<{ hadSession: boolean; processes: ProcessId[] }> {
  const processes = new Map<number, ProcessId>();
  const isRoomsOwn = ({ pid }: ProcessId): boolean =>
    pid !== process.pid && !adapters.some((adapter) => adapter.isSharedProcess?.(processTable.argv(pid)));
  for (let round = 0; round < TRIES; round++) {
    const layout = await session.look();
    if (!layout) return { hadSession: round > 0, processes: [...processes.values()] };
    const panes = layout.tabs.flatMap((tab) => tab.panes);
    // Noted first, since a child whose parent has gone can no longer be traced to its pane.
    for (const { pid } of panes.filter((pane) => !pane.dead && !pane.sidebar))
      for (const info of processTree(pid, isRoomsOwn)) processes.set(info.pid, info);
    for (const { id } of panes) await session.closePane(id).catch(() => {});
  }
  throw new Error("its panes keep coming back");
}
