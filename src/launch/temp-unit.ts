import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { errorCode } from "../os/errors.ts";
import { makeDirectory } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { MAX_SOCKET_BYTES, roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";

interface Parts {
  room: Pick<Room, "home" | "state">;
  fleet: Pick<Fleet, "record">;
}

/** What programs add to `TMPDIR` for a socket. Chromium's, the longest in common use, is 46 bytes. */
const SOCKET_NAME_BYTES = 48;

/** Where an agent's temporary files and the room's shared ones go, and the variables that say so. */
export function tempVariables({ room, fleet }: Parts, agent: Agent, env: Env) {
  const { temp, shared } = roomPaths(room.state);
  const unit = join(temp, ownerOf(fleet, agent).petName);
  const isTooLong = Buffer.byteLength(unit) + SOCKET_NAME_BYTES > MAX_SOCKET_BYTES;
  const TMPDIR = isTooLong ? shortLink(room.home, unit) : unit;
  return { unit, variables: { TMPDIR, RIMZ_USER_TMPDIR: env.TMPDIR ?? "", RIMZ_SHARED: shared } };
}

/** Makes those directories, and gives the variables. */
export function prepareTempUnit(parts: Parts, agent: Agent, env: Env): Record<string, string> {
  const { unit, variables } = tempVariables(parts, agent, env);
  for (const directory of [unit, variables.RIMZ_SHARED]) makeDirectory(directory);
  if (variables.TMPDIR !== unit) makeLink(variables.TMPDIR, unit);
  return variables;
}

function ownerOf(fleet: Parts["fleet"], agent: Agent): Agent {
  const parent = agent.parent === undefined ? undefined : fleet.record(agent.parent);
  return parent ? ownerOf(fleet, parent) : agent;
}

/** Not under `/tmp`: a sandbox opens whatever `TMPDIR` leads to, so its agent must not be able to change the link. */
function shortLink(home: string, unit: string): string {
  return join(home, "t", Bun.SHA256.hash(unit, "base64url").slice(0, 8));
}

function makeLink(link: string, unit: string): void {
  makeDirectory(dirname(link));
  try {
    symlinkSync(unit, link);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}
