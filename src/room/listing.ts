import { statSync } from "node:fs";
import { basename } from "node:path";
import { multiplexer } from "../mux/registry.ts";
import type { Env } from "../os/paths.ts";
import { pidExists } from "../os/process.ts";
import { roomPaths } from "./paths.ts";
import { type KnownRoom, recordPath } from "./record.ts";

export interface ListedRoom extends KnownRoom {
  sessionName: string;
  running: boolean;
  /** The caller runs in one of its panes. */
  current: boolean;
  lastActivity: number;
}

/** Joins records with live sessions, asking each multiplexer server once and no room's server at all. */
export function listRooms(rooms: KnownRoom[], env: Env): Promise<ListedRoom[]> {
  const asked = new Map<string, Promise<{ name: string; owner: string }[]>>();
  return Promise.all(
    rooms.map(async ({ state, record }) => {
      const server = record.server && pidExists(record.server.pid) ? record.server : undefined;
      const mux = server && multiplexer(server.mux);
      const sessions = mux ? await asked.getOrInsertComputed(server.socket, () => mux.listSessions(env, server)) : [];
      const session = sessions.find(({ owner }) => owner === state);
      const { database, spool } = roomPaths(state);
      const files = [recordPath(state), database, `${spool}/log`];
      return {
        state,
        record,
        sessionName: session?.name ?? basename(state),
        running: session !== undefined,
        current: session !== undefined && env.RIMZ_SPOOL === spool && mux?.locate(env)?.socket === server?.socket,
        lastActivity: Math.max(...files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)),
      };
    }),
  );
}
