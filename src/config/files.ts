import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Env, rimzHome, userHome } from "../os/paths.ts";

export const FILE_NAMES = ["config", "theme", "loop", "remote", "agents"] as const;
export type FileName = (typeof FILE_NAMES)[number];

/** Where settings files are looked for, the winning place first. Neither has to exist. */
export function configDirectories(env: Env): string[] {
  // An explicit home is a whole installation of its own, and takes nothing from the user's.
  return env.RIMZ_HOME ? [rimzHome(env)] : [rimzHome(env), join(userHome(env), ".config/rimz")];
}

/** The copies of a file that exist: the first is in force, and hides any other. */
export function presentCopies(name: FileName, env: Env): string[] {
  const copies = configDirectories(env)
    .map((directory) => join(directory, `${name}.toml`))
    .filter(isPresent);
  // The template that the first start wrote must not hide a file that the user makes later.
  return copies.length > 1 && setsNothing(copies[0] as string) ? copies.slice(1) : copies;
}

function setsNothing(path: string): boolean {
  try {
    return !/^\s*[^\s#[]/m.test(readFileSync(path, "utf8"));
  } catch {
    return false;
  }
}

/** The path in force, present or not. */
export function configFile(name: FileName, env: Env): string {
  return presentCopies(name, env)[0] ?? join(rimzHome(env), `${name}.toml`);
}

/** A broken link counts, so that it is reported rather than passed over or replaced. */
export function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
