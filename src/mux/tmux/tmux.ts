import { basename, dirname } from "node:path";
import { UserError } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";
import { findProgram, run } from "../../os/run.ts";
import type { Multiplexer, NewSession, ServerAddress } from "../multiplexer.ts";
import { identityOf } from "../server-process.ts";
import { OWNER_OPTION } from "./link.ts";
import { requireProgram, runCommands } from "./program.ts";
import { TmuxSession } from "./session.ts";
import { commandArguments, commandLine, literal, variableFlags } from "./syntax.ts";

export const tmux: Multiplexer = {
  name: "tmux",
  paneVariables: ["TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"],
  privateServer: (directory) => ({ TMUX_TMPDIR: directory }),
  privateServerCommands: {
    countClients: `tmux list-sessions -F '#{?${OWNER_OPTION},#{session_attached},}'`,
    kill: "tmux kill-server",
  },
  locate,
  check: requireProgram,
  createSession,

  async listSessions(env, server) {
    const list = ["list-sessions", "-F", `#{session_name}\t#{${OWNER_OPTION}}`];
    const listed = server
      ? await runCommands(server, list)
      : await run([await requireProgram(env), "-u", ...list], env);
    return listed.stdout
      .split("\n")
      .filter(Boolean)
      .map((row) => {
        const [name = "", owner = ""] = row.split("\t");
        return { name, owner };
      });
  },

  attachArgv(name, env, server) {
    const inside = locate(env);
    const program = !server || findProgram("tmux", env) === server.program ? "tmux" : server.program;
    const target = ["-t", name];
    if (inside && (!server || inside.socket === server.socket)) return [program, "switch-client", ...target];
    const socket = server && (inside || !isDefaultSocket(server.socket)) ? ["-S", server.socket] : [];
    // tmux refuses to attach from a pane of any server while this variable is set.
    return [...(inside ? ["env", "-u", "TMUX"] : []), program, "-u", ...socket, "attach-session", ...target];
  },

  connect: (server, owner, changed) => new TmuxSession(server, owner, changed),
};

function locate(env: Env): ReturnType<Multiplexer["locate"]> {
  return env.TMUX ? { socket: env.TMUX.replace(/,\d+,-?\d+$/, ""), pane: env.TMUX_PANE } : undefined;
}

function isDefaultSocket(socket: string): boolean {
  return basename(socket) === "default" && /^(\/private)?\/tmp\/tmux-\d+$/.test(dirname(socket));
}

async function createSession({ name, owner, cwd, size, variables }: NewSession, env: Env): Promise<ServerAddress> {
  const program = await requireProgram(env);
  const option = (key: string, value: string): string[] => ["set-option", "-t", `=${name}:`, key, value];
  const commands = [
    [
      ...["new-session", "-d", "-s", name, "-c", literal(cwd), "-P", "-F", "#{pid} #{start_time} #{socket_path}"],
      ...["-x", String(size?.width ?? 200), "-y", String(size?.height ?? 50)],
      ...variableFlags(variables),
    ],
    option(OWNER_OPTION, owner),
    option("destroy-unattached", "off"),
    // Without it, tmux passes clicks only to the pane that already has the focus.
    option("mouse", "on"),
    // The stock length would cut the room's name off in the middle.
    ["if-shell", "-F", "#{==:#{status-left-length},10}", commandLine(option("status-left-length", "40"))],
  ];
  const made = await run([program, "-u", ...commandArguments(commands)], env, cwd);
  const [, pid, started, socket] = /^(\d+) (\d+) (.+)$/m.exec(made.stdout) ?? [];
  if (pid && socket) {
    const process = { pid: Number(pid), instance: `${pid}:${started}`, ...identityOf(Number(pid)) };
    return { mux: tmux.name, program, socket, ...process };
  }
  throw new UserError("failed", `tmux could not open the session ${name}: ${made.stderr}`, {
    fix: made.stderr.includes("duplicate session")
      ? `that session is not this room's: \`tmux rename-session -t ${name} OTHER\`, then try again`
      : "check that `tmux new-session` works here",
  });
}
