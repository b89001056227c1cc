import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { UserError } from "./errors.ts";

/** A process environment. Passed explicitly, because the server acts with its callers' and never its own. */
export type Env = Readonly<Record<string, string | undefined>>;

export function userHome(env: Env): string {
  return env.HOME || homedir();
}

export function rimzHome(env: Env): string {
  const home = env.RIMZ_HOME || join(userHome(env), ".rimz");
  // Hooks expand this variable in each agent's own directory, so a relative one would scatter the state.
  if (!isAbsolute(home)) {
    throw new UserError("failed", `RIMZ_HOME is the relative path ${home}`, { fix: "set it to an absolute path" });
  }
  return home;
}

export function runtimeRoot(env: Env): string {
  return join(env.XDG_RUNTIME_DIR || `/tmp/rimz-${process.getuid?.()}`, "rimz");
}

export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith("/") ? directory : `${directory}/`);
}

/** Shortens a path under the user's home to `~/…`, for display. */
export function tilde(path: string, env: Env): string {
  const home = userHome(env);
  return home !== "/" && isWithin(path, home) ? `~${path.slice(home.length)}` : path;
}
