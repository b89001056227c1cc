import { UserError } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";
import { findProgram, type Ran, run } from "../../os/run.ts";
import type { ServerAddress } from "../multiplexer.ts";
import { commandArguments } from "./syntax.ts";

const OLDEST = { major: 3, minor: 3 };
const INSTALLERS = {
  brew: "brew install tmux",
  "apt-get": "sudo apt-get install tmux",
  dnf: "sudo dnf install tmux",
  pacman: "sudo pacman -S tmux",
  zypper: "sudo zypper install tmux",
};

export async function requireProgram(env: Env): Promise<string> {
  const program = findProgram("tmux", env);
  const version = program && (await run([program, "-V"], env)).stdout.trim();
  // A build from Git says `tmux master`, with no number.
  const [, major = Infinity, minor = 0] = /(\d+)\.(\d+)/.exec(version ?? "")?.map(Number) ?? [];
  if (program && (major - OLDEST.major || minor - OLDEST.minor) >= 0) return program;

  const install = Object.entries(INSTALLERS).find(([manager]) => findProgram(manager, env))?.[1];
  const problem = program ? `${version} is too old` : "tmux is not installed";
  throw new UserError("failed", `${problem}: RimZ needs tmux ${OLDEST.major}.${OLDEST.minor} or newer`, {
    fix:
      `install it: ${install ?? `${INSTALLERS["apt-get"]} (Debian, Ubuntu) or ${INSTALLERS.brew} (macOS)`}` +
      (program ? "\nwhere that gives no newer one: conda install -c conda-forge tmux" : ""),
  });
}

/** The start of a command line for a server that must already run. */
export function serverArgv(server: ServerAddress): string[] {
  return [server.program, "-u", "-N", "-S", server.socket];
}

/** Runs commands by a fork of their own, as one list that no other client can come between. */
export function runCommands(server: ServerAddress, ...commands: string[][]): Promise<Ran> {
  return run([...serverArgv(server), ...commandArguments(commands)], {});
}
