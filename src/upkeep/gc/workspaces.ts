import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { errorMessage } from "../../os/errors.ts";
import { ifPresent, listDirectory } from "../../os/files.ts";
import { takeLock } from "../../os/lock.ts";
import { type ListedRoom, listRooms } from "../../room/listing.ts";
import { roomPaths } from "../../room/paths.ts";
import { readRecord, recordPath } from "../../room/record.ts";
import { setAsideFiles } from "../../store/damage.ts";
import { DAY_MS, roomStamps } from "../stamps.ts";
import type { Failure, Scope } from "./scope.ts";

/** Disks get unmounted, and projects get moved. */
export const MISSING_MS = 30 * DAY_MS;

type Reason = "project_root_gone" | "abandoned_scaffold";

export interface SweptRooms {
  removed: { room: ListedRoom; reason: Reason; bytes: number }[];
  /** Rooms that are kept although their project's folder is gone. */
  missing: { room: ListedRoom; since: number }[];
  kept: number;
  failed: Failure[];
}

/** State directories that have a record of ours, which cannot be read. */
export function unreadableRooms(home: string): string[] {
  return listDirectory(join(home, "ws"))
    .filter((name) => !name.startsWith("."))
    .map((name) => join(home, "ws", name))
    .filter((state) => existsSync(recordPath(state)) && !readRecord(state));
}

export async function sweepWorkspaces(scope: Scope): Promise<SweptRooms> {
  const swept: SweptRooms = { removed: [], missing: [], kept: 0, failed: [] };
  for (const room of await listRooms(scope.rooms, scope.env)) {
    try {
      const since = missingSince(room, scope);
      const reason = reasonToRemove(room, since, scope);
      const bytes = reason && (await removeRoom(room.state, scope));
      if (reason && bytes !== undefined) swept.removed.push({ room, reason, bytes });
      else if (since !== undefined) swept.missing.push({ room, since });
    } catch (error) {
      swept.failed.push({ path: room.state, error: errorMessage(error) });
    }
  }
  return { ...swept, kept: scope.rooms.length - swept.removed.length };
}

function missingSince({ state, record, lastActivity }: ListedRoom, { removal }: Scope): number | undefined {
  const { missing } = roomStamps(state);
  if (ifPresent(() => statSync(record.root))) {
    if (!removal.dryRun) missing.clear();
    return undefined;
  }
  // A room that was used since has had its folder back, although no sweep saw that.
  const since = missing.read();
  if (since !== undefined && since >= lastActivity) return since;
  if (!removal.dryRun) missing.set();
  return Date.now();
}

function reasonToRemove(room: ListedRoom, since: number | undefined, { olderThanMs }: Scope): Reason | undefined {
  const { database, lock, log } = roomPaths(room.state);
  if (room.running || setAsideFiles(database).length > 0) return undefined;
  if (since !== undefined && Date.now() - since >= MISSING_MS) return "project_root_gone";
  const scaffold = [recordPath(room.state), lock, log].map((path) => basename(path));
  const isBare = listDirectory(room.state).every((name) => scaffold.includes(name));
  return isBare && Date.now() - room.lastActivity > olderThanMs ? "abandoned_scaffold" : undefined;
}

/** Undefined while a server has the room. */
async function removeRoom(state: string, { removal }: Scope): Promise<number | undefined> {
  const lock = removal.dryRun ? { close() {} } : takeLock(roomPaths(state).lock);
  if (!lock) return undefined;
  try {
    await removal.removeSocket(state);
    return (await removal.remove(state)).bytes;
  } finally {
    lock.close();
  }
}
