import { basename, join } from "node:path";
import { UserError } from "../os/errors.ts";
import { type Env, runtimeRoot } from "../os/paths.ts";

export const MAX_SOCKET_BYTES = process.platform === "linux" ? 107 : 103;

/** The files in a room's state directory. All that we trust is here, and none of it under `/tmp`. */
export function roomPaths(state: string) {
  return {
    database: join(state, "room.db"),
    lock: join(state, "server.lock"),
    /** Holds the socket's path, since callers may have another runtime directory than the server. */
    address: join(state, "server.address"),
    log: join(state, "server.log"),
    spool: join(state, "spool"),
    sidebars: join(state, "sidebars"),
    launches: join(state, "launches"),
    /** A directory for each agent that we launch: its `TMPDIR`. */
    temp: join(state, "tmp"),
    shared: join(state, "shared"),
    /** A directory for each agent whose sandbox hides the socket. */
    mailboxes: join(state, "mail"),
    /** The answers that fleet reports point to. */
    out: join(state, "out"),
  };
}

export function runtimeDirectory(state: string, env: Env): string {
  return join(runtimeRoot(env), "ws", basename(state));
}

export function socketPath(state: string, env: Env): string {
  // Two RimZ homes can each have a room of one name.
  const path = join(runtimeDirectory(state, env), `${Bun.hash.crc32(state).toString(36)}.sock`);
  if (Buffer.byteLength(path) <= MAX_SOCKET_BYTES) return path;
  throw new UserError("failed", `the socket path ${path} is over this system's limit of ${MAX_SOCKET_BYTES} bytes`, {
    fix: "set XDG_RUNTIME_DIR to a shorter directory, or unset it",
  });
}
