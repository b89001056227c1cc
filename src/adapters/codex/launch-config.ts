import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { putValue, type Table, tryToml, valueAt } from "../../config/values.ts";
import { ancestors, findCheckout } from "../../git/checkout.ts";
import { readText } from "../../os/files.ts";
import { isWithin } from "../../os/paths.ts";
import { takeFlag } from "../flag-values.ts";
import type { LaunchPlace } from "../launch.ts";
import { codexHome } from "./reporting.ts";

export const OVERRIDE_FLAGS = ["-c", "--config"];
export const SYSTEM_DIRECTORY = "/etc/codex";

/** One source of settings. Its relative paths start at `directory`. */
interface Layer {
  table: Table;
  directory: string;
}

/** The settings that Codex will start with. A flag replaces a configured value, so adding to one means knowing it. */
export class LaunchConfig {
  /** The one that wins first. */
  readonly layers: Layer[];
  /** Outside Git, Codex asks nothing about a folder that it does not know, and makes it read-only. */
  readonly isUnknownFolder: boolean;

  constructor({ args, cwd: paneDirectory, env }: LaunchPlace) {
    const cwd = resolve(paneDirectory, takeFlag(args, ["-C", "--cd"]).values.at(-1) ?? ".");
    const home = codexHome(env);
    const profiles = takeFlag(args, ["-p", "--profile"]).values.slice(-1);
    const flags = takeFlag(args, OVERRIDE_FLAGS).values.reduce(withOverride, {});
    const files = [...profiles.map((name) => read(home, `${name}.config.toml`)), read(home), read(SYSTEM_DIRECTORY)];
    this.layers = [{ table: flags, directory: cwd }, ...files];

    const checkout = findCheckout(cwd);
    const trustOf = (folder: string): unknown => this.find("projects", folder, "trust_level")?.value;
    this.isUnknownFolder = !checkout && !ancestors(cwd).some(trustOf);
    // What a project asks for must never become a flag before the user has trusted it.
    if ([cwd, checkout?.root ?? cwd, checkout?.mainRoot ?? cwd].map(trustOf).find(Boolean) !== "trusted") return;
    const folders = ancestors(cwd).filter((folder) => isWithin(folder, checkout?.root ?? cwd));
    const projects = folders.map((folder) => join(folder, ".codex")).filter((directory) => directory !== home);
    this.layers.splice(1, 0, ...projects.map((directory) => read(directory)));
  }

  find(...path: string[]): { value: unknown; directory: string } | undefined {
    const layer = this.layers.find(({ table }) => valueAt(table, path) !== undefined);
    return layer && { value: valueAt(layer.table, path), directory: layer.directory };
  }
}

export function overriddenKey(override: string): string {
  return override.replace(/=.*/s, "").trim();
}

/** A value that is not TOML is text. */
function withOverride(table: Table, override: string): Table {
  const path = overriddenKey(override).split(".");
  const text = override.slice(override.indexOf("=") + 1).trim();
  return path.includes("__proto__") ? table : putValue(table, path, tryToml(`value = ${text}`)?.value ?? text);
}

/** What cannot be read is Codex's to complain of. */
function read(directory: string, name = "config.toml"): Layer {
  const path = join(directory, name);
  try {
    return { table: (statSync(path).isFile() && tryToml(readText(path) ?? "")) || {}, directory };
  } catch {
    return { table: {}, directory };
  }
}
