import { split } from "shlex";
import { shellLine } from "../os/shell.ts";

/** `pane` reports to the room that the agent runs in; `all` to every open room. */
type Route = "pane" | "all";

export interface Reporter {
  kind: string;
  route: Route;
  /** Where the agent publishes its pid, if the hook's parent is a shell in between. */
  pidVariable?: string;
}

const NAME = "rimz-hook";

/**
 * The command that an agent runs to report. It names no build and no path of this machine, so it survives upgrades,
 * and Codex's trust in it does too. Without the script it reads its input and exits 0.
 * `wrapped` is a command of the user's that then gets the same input, and whose output and exit code pass through.
 */
export function hookArgv({ kind, route, pidVariable }: Reporter, wrapped?: string): string[] {
  const script =
    `${pidVariable ? `pid=$${pidVariable}` : "pid="} hook=\${RIMZ_HOME:-$HOME/.rimz}/bin/hook; ` +
    `[ -r "$hook" ] && . "$hook"; ${wrapped ? 'exec /bin/sh -c "$3"' : "cat >/dev/null"}`;
  return ["/bin/sh", "-c", script, NAME, kind, route, ...(wrapped ? [wrapped] : [])];
}

export function hookCommand(reporter: Reporter, wrapped?: string): string {
  return shellLine(hookArgv(reporter, wrapped));
}

/** Recognises a hook command of any build of ours, and gives back the user's command inside it. */
export function parseHookCommand(command: unknown): { wrapped: string | undefined } | undefined {
  if (typeof command !== "string" || !command.startsWith("/bin/sh -c ") || !command.includes(` ${NAME} `))
    return undefined;
  try {
    const words = split(command);
    return words[3] === NAME ? { wrapped: words[6] } : undefined;
  } catch {
    return undefined;
  }
}
