import { existsSync } from "node:fs";
import { join } from "node:path";
import { type BuildStamp, buildExecutable, isNewerBuild, thisBuild } from "../../os/build.ts";
import { UserError } from "../../os/errors.ts";
import { removeFile } from "../../os/files.ts";
import { type Env, rimzHome } from "../../os/paths.ts";
import { type ListedRoom, listRooms } from "../../room/listing.ts";
import { roomPaths } from "../../room/paths.ts";
import { knownRooms } from "../../room/record.ts";
import { readFailure, readSuccession, successionPaths } from "../../room/succession.ts";
import { installHookScript } from "../../spool/hook-script.ts";

export type Reloaded = { name: string } & (
  | { outcome: "reloaded" | "current" | "newer"; sidebars: number }
  | { outcome: "failed"; error: UserError }
);

/** Calls a room's server, which gives way first if it is of an older build. */
type Ask = (state: string) => Promise<{ build: BuildStamp; sidebars: number }>;

/** Moves each live room to this build. One at a time, so that no room's callers wait on all the others' starts. */
export async function reloadRooms(env: Env, ask: Ask): Promise<Reloaded[]> {
  const home = rimzHome(env);
  const rooms = await listRooms(knownRooms(home), env);
  const results: Reloaded[] = [];
  for (const room of rooms.filter(({ running }) => running)) results.push(await reloadRoom(room, ask));
  // With no room open, no server has done it.
  if (results.length === 0 && existsSync(join(home, "bin/hook"))) installHookScript(home);
  return results;
}

async function reloadRoom({ state, sessionName: name }: ListedRoom, ask: Ask): Promise<Reloaded> {
  const wasCurrent = readSuccession(state).current?.executable === buildExecutable();
  removeFile(successionPaths(state).failure);
  try {
    const { build, sidebars } = await ask(state);
    if (isNewerBuild(build, thisBuild)) return { name, outcome: "newer", sidebars };
    if (!isNewerBuild(thisBuild, build)) return { name, outcome: wasCurrent ? "current" : "reloaded", sidebars };
    const reason = readFailure(state)?.reason ?? "its server could not make way";
    throw new UserError("failed", `this build did not start, and version ${build.version} still runs: ${reason}`, {
      fix: `see ${roomPaths(state).log}, then run \`rimz reload\` again`,
    });
  } catch (error) {
    if (error instanceof UserError) return { name, outcome: "failed", error };
    throw error;
  }
}
