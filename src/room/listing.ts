import { statSync } from "node:fs";
import { basename } from "node:path";
import type { ServerAddress } from "../mux/multiplexer.ts";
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
export async function listRooms(rooms: KnownRoom[], env: Env): Promise<ListedRoom[]> {
  const asked = sessionNames(rooms, env);
  // The same few files in every room, looked at while the multiplexer answers.
  const { database, spool } = roomPaths("/");
  const files = [recordPath("/"), database, `${spool}/log`];
  const times = rooms.map(({ state }) =>
    Math.max(...files.map((file) => statSync(state + file, { throwIfNoEntry: false })?.mtimeMs ?? 0)),
  );
  const names = await asked;
  return rooms.map(({ state, record }, index) => {
    const name = names.get(state);
    const isOurs = name !== undefined && env.RIMZ_SPOOL === state + spool;
    return {
      state,
      record,
      sessionName: name ?? basename(state),
      running: name !== undefined,
      current: isOurs && multiplexer(record.server?.mux).locate(env)?.socket === record.server?.socket,
      lastActivity: times[index] ?? 0,
    };
  });
}

/** The names of the running sessions, by the state directory of the room that owns each. */
export async function sessionNames(rooms: KnownRoom[], env: Env): Promise<Map<string, string>> {
  const live = new Map<string, ServerAddress>();
  const recorded = new Map(rooms.map(({ record: { server } }) => [`${server?.pid} ${server?.socket}`, server]));
  for (const server of recorded.values()) if (server && pidExists(server.pid)) live.set(server.socket, server);
  const sessions = await Promise.all(
    [...live.values()].map((server) => multiplexer(server.mux).listSessions(env, server)),
  );
  return new Map(sessions.flat().map(({ owner, name }) => [owner, name]));
}
