import { errorMessage } from "../../os/errors.ts";
import { type ServerAddress, Unreachable } from "../multiplexer.ts";
import { hasEnded } from "../server-process.ts";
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
  if (hasEnded(server)) return {};
  const listed = await runCommands(server, ["list-windows", "-a", "-F", format]).catch((error) => ({
    ...{ ok: false, stdout: "" },
    stderr: errorMessage(error),
  }));
  const all = listed.stdout.split("\n").map((row) => row.split("\t"));
  const rows = all.filter(([instance]) => instance === server.instance);
  // A server that is on its way out has no windows, or has stopped listening.
  const isLeaving = listed.ok
    ? listed.stdout === ""
    : /no server running|no current target|no sessions/.test(listed.stderr);
  if (rows.length === 0 && !isLeaving && !hasEnded(server))
    throw unreachable(server, listed.ok ? "another tmux has its socket" : listed.stderr || "it does not answer");
  return { session: rows.find((row) => row[3] === owner)?.[1], bell: rows.find((row) => row[4] === owner)?.[2] };
}

function unreachable({ pid }: ServerAddress, cause: string): Unreachable {
  return new Unreachable("failed", `cannot reach tmux (pid ${pid}), which still runs the room: ${cause}`, {
    fix:
      `if its socket was moved or deleted, \`kill -USR1 ${pid}\` makes it again\n` +
      `if tmux was upgraded, \`kill ${pid}\` ends the old one with all its sessions, and \`rimz\` recovers the agents`,
  });
}

/** Attaches a control client to the helper session, making that and the room's window in it as needed. */
export async function openLink(
  server: ServerAddress,
  owner: string,
  found: { session: string; bell?: string | undefined },
  notify: (line: string) => void,
): Promise<Link> {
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
