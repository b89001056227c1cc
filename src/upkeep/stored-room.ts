import type { Database } from "bun:sqlite";
import type { Env } from "../os/paths.ts";
import { RoomClient } from "../room/client.ts";
import { roomPaths } from "../room/paths.ts";
import { isCorruption } from "../store/damage.ts";
import { hasTable, readStore } from "../store/reader.ts";
import { refuseNewer, type Schema } from "../store/store.ts";
import type { UpkeepMethods } from "./services.ts";

/** Throws for a room that a newer build wrote. A database too corrupt to say so passes. */
export function refuseNewerRoom(state: string, schemas: readonly Schema[]): void {
  const { database } = roomPaths(state);
  try {
    readStore(database, (db) => refuseNewer(db, database, schemas));
  } catch (error) {
    if (!isCorruption(error)) throw error;
  }
}

/** Undefined where the room has no store, or one that is empty or corrupt. */
export function readRoom<Result>(state: string, read: (db: Database) => Result): Result | undefined {
  try {
    return readStore(roomPaths(state).database, (db) => (hasTable(db, "migrations") ? read(db) : undefined));
  } catch (error) {
    if (isCorruption(error)) return undefined;
    throw error;
  }
}

export function upkeepClient(state: string, env: Env): RoomClient<UpkeepMethods> {
  return new RoomClient(state, { pid: process.pid, cwd: "/", env });
}
