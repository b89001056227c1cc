import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hookCommand } from "../adapters/hook-command.ts";
import { LAUNCH_KIND } from "../fleet/intake.ts";
import { START_MS } from "../fleet/presence.ts";
import { listDirectory, makeDirectory, removeFile } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { shellLine } from "../os/shell.ts";

export interface Launch {
  argv: string[];
  cwd: string;
  env: Env;
  /** Whether it is an agent, whose pid and exit the room wants to hear of. */
  reports: boolean;
  /** Whether the pane would close with it, and take its last words along. */
  ownsPane: boolean;
  /** A process that has to end first, since it has the same conversation open. */
  after?: number | undefined;
  /** Printed when it has ended. */
  hint?: string | undefined;
  /** The environment of a shell that is to keep its pane afterwards. */
  shell?: Env | undefined;
}

/** Variables that a shell keeps for itself, and in part refuses to have set. */
const SHELL_VARIABLES =
  /^(_|PWD|OLDPWD|SHLVL|PPID|UID|EUID|SHELLOPTS|BASHOPTS|BASH_VERSINFO|OPTIND|IFS|LINES|COLUMNS)$/;

/** Success, and the signals by which someone ends a program on purpose: HUP, INT, KILL and TERM. */
const QUIET_EXITS = "0|129|130|137|143";

/** The lines of a shell script that set an environment. */
export function exportLines(env: Env): string[] {
  return Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !SHELL_VARIABLES.test(name))
    .map(([name, value]) => `export ${name}=${shellLine([value ?? ""])}`);
}

function launchScript({ argv, cwd, env, reports, ownsPane, after, hint, shell }: Launch): string {
  const report = hookCommand({ kind: LAUNCH_KIND, route: "pane" });
  // The inner shell reports its own pid and then becomes the agent.
  const run = reports ? ["/bin/sh", "-c", `echo "{\\"pid\\":$$}" | ${report}; exec "$@"`, "rimz", ...argv] : argv;
  const lastWords = `printf '\\n%s exited with code %s. Press Enter to close.\\n' ${shellLine(argv.slice(0, 1))} $1`;
  return [
    ...exportLines(env),
    // It holds the caller's secrets, and must never run twice.
    'rm -- "$0" || exit',
    // Ctrl-C and Ctrl-\ are for the agent.
    "trap : INT QUIT",
    ...(after ? [`n=0; while kill -0 ${after} 2>/dev/null && [ $((n+=1)) -lt 100 ]; do sleep 0.05; done`] : []),
    `cd ${shellLine([cwd])} && ${shellLine(run)}`,
    "set -- $?",
    ...(reports ? [`echo "{\\"exit\\":$1}" | ${report}`] : []),
    ...(hint ? [`printf '\\n%s\\n' ${shellLine([hint])}`] : []),
    ...(ownsPane && shell ? shellLines(env, shell) : []),
    ...(ownsPane ? [`case $1 in ${QUIET_EXITS}) ;; *) ${lastWords}; read -r _ ;; esac`] : []),
    "exit $1\n",
  ].join("\n");
}

/** Becomes the user's shell, unless the pane has hung up. Whatever is typed there must not count as the agent's. */
function shellLines(env: Env, shell: Env): string[] {
  const differing = Object.keys(env).filter((name) => env[name] !== shell[name]);
  const restored = Object.fromEntries(differing.flatMap((name) => (name in shell ? [[name, shell[name]]] : [])));
  const start = shellLine([shell.SHELL || "/bin/sh", "-l"]);
  return [`unset -v ${differing.join(" ")}`, ...exportLines(restored), `[ $1 = 129 ] || exec ${start}`];
}

/** tmux refuses a long command line and would show it to others, so a launch travels as a private file. */
export function writeLaunchFile(directory: string, launch: Launch): string {
  makeDirectory(directory);
  const path = join(directory, `launch-${crypto.randomUUID()}`);
  writeFileSync(path, launchScript(launch), { mode: 0o600, flag: "wx" });
  return path;
}

/** Runs a launch file with nothing of the pane's environment but what describes the pane. */
export function runLaunchFile(path: string, paneVariables: readonly string[]): [string, ...string[]] {
  const kept = paneVariables.map((name) => `\${${name}+"${name}=$${name}"}`).join(" ");
  return ["/bin/sh", "-c", `exec /usr/bin/env -i ${kept} /bin/sh "$0"`, path];
}

export function removeUnusedLaunchFiles(directory: string): void {
  for (const path of listDirectory(directory).map((name) => join(directory, name))) {
    if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > START_MS) removeFile(path);
  }
}
