import { mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ServerAddress } from "../mux/multiplexer.ts";
import { errorCode } from "../os/errors.ts";
import { listDirectory, makeDirectory, readText } from "../os/files.ts";
import type { Death, Ending } from "./ending.ts";
import type { Workspace } from "./workspace.ts";

/** What commands can learn of a room without its server. A state directory without one is not ours. */
export interface RoomRecord extends Workspace {
  /** The multiplexer that last had its session. */
  server?: ServerAddress | undefined;
  /** Set once a server has seen that session gone. */
  ending?: Ending | undefined;
  /** The last ending that cost it agents. */
  death?: Death | undefined;
  /** How the last `rimz start` wanted the sidebar drawn. */
  display?: { color: boolean; refreshMs?: number | undefined };
}

export interface KnownRoom {
  state: string;
  record: RoomRecord;
}

const RECORD = "rimz-room.json";
/** Starts the name of a state directory that is still being made. */
export const DRAFT_PREFIX = ".new-";

export function readRecord(state: string): RoomRecord | undefined {
  try {
    const record = JSON.parse(readText(join(state, RECORD)) ?? "");
    return typeof record.id === "string" && typeof record.root === "string" ? record : undefined;
  } catch {
    return undefined;
  }
}

export function recordPath(state: string): string {
  return join(state, RECORD);
}

/** Where a workspace's state is, or would be. The name is also its session's. */
export function findStateDirectory(
  home: string,
  workspace: Workspace,
): { state: string; record: RoomRecord | undefined } {
  const slug =
    basename(workspace.root)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 20)
      .replace(/^-|-$/g, "") || "room";
  let free: string | undefined;
  // Past a free name too: ours stays fixed after the room that it collided with has gone.
  for (let digits = 4; digits <= 24; digits += 2) {
    const state = join(home, "ws", `${slug}-${workspace.id.slice(3, 3 + digits)}`);
    if (!statSync(state, { throwIfNoEntry: false })) {
      free ??= state;
      continue;
    }
    const record = readRecord(state);
    if (record?.id === workspace.id) return { state, record };
  }
  return { state: free ?? join(home, "ws", workspace.id), record: undefined };
}

export function ensureStateDirectory(home: string, workspace: Workspace): string {
  const { state, record } = findStateDirectory(home, workspace);
  if (record) return state;
  makeDirectory(dirname(state));
  // Renamed into place whole, so that a simultaneous start never takes it for someone else's.
  const draft = mkdtempSync(join(dirname(state), DRAFT_PREFIX));
  writeFileSync(recordPath(draft), JSON.stringify({ id: workspace.id, root: workspace.root }), {
    mode: 0o600,
    flush: true,
  });
  try {
    renameSync(draft, state);
    return state;
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (errorCode(error) !== "ENOTEMPTY" && errorCode(error) !== "EEXIST") throw error;
    return ensureStateDirectory(home, workspace);
  }
}

export function knownRooms(home: string): KnownRoom[] {
  return listDirectory(join(home, "ws")).flatMap((name) => {
    const state = join(home, "ws", name);
    const record = name.startsWith(".") ? undefined : readRecord(state);
    return record ? [{ state, record }] : [];
  });
}
