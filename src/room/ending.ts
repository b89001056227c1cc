import { statSync } from "node:fs";
import type { ServerAddress } from "../mux/multiplexer.ts";
import { predatesBoot } from "../mux/server-process.ts";
import { roomPaths } from "./paths.ts";
import { recordPath } from "./record.ts";

/** A dying multiplexer, or a machine that shuts down, ends the agents a moment before the session. */
export const DOUBT_MS = 2000;

/** How a room's session ended. `closed` is the user's closing of its last tab. */
export interface Ending {
  cause: "closed" | "crash" | "reboot";
  at: number;
}

/** An ending that took agents with it. */
export interface Death extends Ending {
  lost: { id: string; kind: string; name: string }[];
}

/** For a session that ended while no server of ours looked on: it lasted at least until its agents' last report. */
export function unseenEnding(state: string, server: ServerAddress): Ending {
  const files = [recordPath(state), `${roomPaths(state).spool}/log`];
  const at = Math.max(...files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
  return { cause: predatesBoot(server) ? "reboot" : "crash", at: Math.round(at) };
}
