import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { readText } from "../../os/files.ts";
import { takeFlag } from "../flag-values.ts";
import type { LaunchPlace } from "../launch.ts";
import { claudeHome } from "./reporting.ts";

export interface Settings {
  hooks?: Record<string, unknown[]>;
  statusLine?: { command?: string };
  permissions?: { defaultMode?: string; allow?: string[]; ask?: string[]; deny?: string[] };
}

/** Claude reads only the last `--settings`, so one of the user's is folded into ours. One that is unusable is left to it. */
export function withSettings({ args, cwd }: LaunchPlace, change: (given: Settings) => Settings): string[] {
  const { values, rest } = takeFlag(args, ["--settings"]);
  const given = readSettings(values.at(-1) ?? "{}", cwd);
  return given ? [...rest, "--settings", JSON.stringify(change(given))] : [...args];
}

/** The user's settings files, the one that wins first. */
export function settingsInForce({ args, cwd, env }: LaunchPlace): Settings[] {
  const sources = takeFlag(args, ["--setting-sources"])
    .values.at(-1)
    ?.split(",")
    .map((source) => source.trim());
  const files = {
    local: ".claude/settings.local.json",
    project: ".claude/settings.json",
    user: join(claudeHome(env), "settings.json"),
  };
  return Object.entries(files)
    .filter(([source]) => sources?.includes(source) !== false)
    .flatMap(([, file]) => readSettings(file, cwd) ?? []);
}

function readSettings(fileOrJson: string, cwd: string): Settings | undefined {
  return parse(fileOrJson.trimStart().startsWith("{") ? fileOrJson : (readText(resolve(cwd, fileOrJson)) ?? ""));
}
