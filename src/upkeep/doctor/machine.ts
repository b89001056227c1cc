import { basename, join } from "node:path";
import { buildExecutable, isNewerBuild, thisBuild } from "../../os/build.ts";
import { type Checked, type Finding, note, ok, problem, warning } from "../../os/doctor.ts";
import { listDirectory } from "../../os/files.ts";
import { type Env, rimzHome, tilde } from "../../os/paths.ts";
import { roomPaths } from "../../room/paths.ts";
import { recordPath } from "../../room/record.ts";
import { formatBytes } from "../../term/format.ts";
import { unreadableRooms } from "../gc/workspaces.ts";
import { probeServer } from "../probe.ts";
import { measure } from "../removal.ts";

const AREAS = { ws: "rooms", trash: "worktree trash", builds: "builds", cache: "cache", logs: "logs" };

export async function checkStorage(state: string | undefined, env: Env): Promise<Checked> {
  const home = rimzHome(env);
  const places = Object.entries(AREAS)
    .filter(([name]) => listDirectory(join(home, name)).length > 0)
    .map(([name, area]) => ({ area, path: join(home, name) }));
  if (state) places.unshift({ area: "this room", path: state });
  const areas = await Promise.all(
    places.map(async (place) => ({ ...place, bytes: (await measure(place.path)).bytes })),
  );
  const findings = areas.map(({ area, path, bytes }) =>
    note(`${formatBytes(bytes).padStart(8)}  ${area}, ${tilde(path, env)}`),
  );
  for (const room of unreadableRooms(home)) {
    const fix = `make ${recordPath(room)} read {"id": …, "root": …}, as \`rimz workspace resolve\` gives them`;
    findings.push(warning(`the record of the room ${basename(room)} cannot be read`, fix));
  }
  return { findings: findings.length > 0 ? findings : [note("nothing is stored yet")], facts: { areas } };
}

export async function checkServer(state: string, isRunning: boolean, env: Env): Promise<Checked> {
  const server = await probeServer(state);
  const facts = {
    server: typeof server === "string" ? server : { version: server.build.version, binary: server.executable },
  };
  const found = (finding: Finding): Checked => ({ findings: [finding], facts });
  if (server === "silent")
    return found(problem("the room's server does not answer", "`rimz sidebar repair` restarts it, and loses nothing"));
  if (server === "absent") {
    const fix = `\`rimz sidebar repair\` starts it; if that fails, see ${tilde(roomPaths(state).log, env)}`;
    return found(
      isRunning ? problem("the room is open, but its server is not running", fix) : note("no server is running"),
    );
  }
  if (server.executable === buildExecutable()) return found(ok("the room's server runs this build"));
  return found(
    isNewerBuild(server.build, thisBuild)
      ? warning(
          `the room's server runs a newer build, ${server.build.version}`,
          "use the `rimz` that the room's panes have, or run `rimz update`",
        )
      : warning(`the room's server runs an older build, ${server.build.version}`, "rimz reload"),
  );
}
