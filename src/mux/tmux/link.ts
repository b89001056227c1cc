import { processTable } from "../../os/process-table.ts";
import type { ServerAddress } from "../multiplexer.ts";
import { ControlClient, TmuxError } from "./control.ts";
import { GivenNames } from "./given-names.ts";
import { runCommands, serverArgv } from "./program.ts";
import { BELL_OPTION, HELPER_SESSION, HELPER_SETUP } from "./server-setup.ts";

export const OWNER_OPTION = "@rimz_room";
const BELL_OWNER_OPTION = "@rimz_bell";

export interface Link {
  client: ControlClient;
  session: string;
  bell: string;
  given: GivenNames;
}

/** The ids of a room's session and of its window in the helper. Either may be gone. */
export async function findRoom(server: ServerAddress, owner: string): Promise<{ session?: string; bell?: string }> {
  const format = `#{pid}:#{start_time}\t#{session_id}\t#{window_id}\t#{${OWNER_OPTION}}\t#{${BELL_OWNER_OPTION}}`;
  const listed = await runCommands(server, ["list-windows", "-a", "-F", format]);
  // A server that runs but cannot be reached, as after an upgrade of tmux, still has the room and its agents.
  if (
    !listed.ok &&
    !listed.stderr.includes("no server running") &&
    /tmux/.test(processTable.argv(server.pid)[0] ?? "")
  ) {
    throw new TmuxError(`cannot reach tmux (pid ${server.pid}): ${listed.stderr}`);
  }
  const rows = listed.stdout
    .split("\n")
    .map((row) => row.split("\t"))
    .filter(([instance]) => instance === server.instance);
  return { session: rows.find((row) => row[3] === owner)?.[1], bell: rows.find((row) => row[4] === owner)?.[2] };
}

/** Attaches a control client to the helper session, making that and the room's window in it as needed. */
export async function openLink(
  server: ServerAddress,
  owner: string,
  notify: (line: string) => void,
): Promise<Link | undefined> {
  const found = await findRoom(server, owner);
  if (!found.session) return undefined;
  const bell = found.bell ?? (await makeBell(server, owner));
  const attach = ["-C", "attach-session", "-E", "-f", "no-output,ignore-size", "-t", `=${HELPER_SESSION}`];
  const client = new ControlClient([...serverArgv(server), ...attach], notify);
  await client.send("set-option", "-t", found.session, BELL_OPTION, bell);
  return { client, session: found.session, bell, given: await GivenNames.load(client, found.session) };
}

async function makeBell(server: ServerAddress, owner: string): Promise<string> {
  const window = ["-n", "look", "-c", "/", "-P", "-F", "#{window_id}", "/bin/sh", "-c", "exec cat"];
  const mark = ["set-option", "-w", "-t", `=${HELPER_SESSION}:`, BELL_OWNER_OPTION, owner];
  let problem = "";
  // Another room's server may make or end the helper between the two tries.
  for (let round = 0; round < 3; round++) {
    for (const open of [
      ["new-session", "-d", "-E", "-s", HELPER_SESSION],
      ["new-window", "-t", `=${HELPER_SESSION}:`],
    ]) {
      const made = await runCommands(server, [...open, ...window], mark, ...HELPER_SETUP);
      if (made.ok) return made.stdout.trim();
      problem = made.stderr;
    }
  }
  throw new TmuxError(`tmux: ${problem}`);
}
