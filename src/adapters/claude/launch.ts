import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { readText } from "../../os/files.ts";
import type { Env } from "../../os/paths.ts";
import type { Adapter } from "../adapter.ts";
import { hookCommand, parseHookCommand } from "../hook-command.ts";
import { claudeHome, HOOK_EVENTS, REPORTER } from "./reporting.ts";

export const launch: Adapter["launch"] = {
  modes: {
    plan: ["--permission-mode", "plan"],
    ask: ["--permission-mode", "manual"],
    auto: ["--permission-mode", "auto"],
    yolo: ["--dangerously-skip-permissions"],
  },
  model: (model) => ["--model", model],
  effort: (effort) => ["--effort", effort],
  reporting({ cwd, env, args }) {
    // Claude reads only the last `--settings`, so one of the user's is folded into ours.
    const at = args.findLastIndex((arg) => arg === "--settings" || arg.startsWith("--settings="));
    const value = args[at] === "--settings" ? args[at + 1] : args[at]?.slice("--settings=".length);
    const given = value === undefined ? {} : readSettings(value, cwd);
    if (!given) return [...args];

    const hooks = { ...given.hooks };
    const ours = { hooks: [{ type: "command", command: hookCommand(REPORTER) }] };
    for (const event of HOOK_EVENTS) hooks[event] = [...(hooks[event] ?? []), ours];
    const theirs = given.statusLine ?? statusLineInForce(cwd, env);
    const wrapped = parseHookCommand(theirs?.command) ?? { wrapped: theirs?.command };
    const statusLine = { ...theirs, type: "command", command: hookCommand(REPORTER, wrapped.wrapped) };
    return [...args, "--settings", JSON.stringify({ ...given, hooks, statusLine })];
  },
};

interface Settings {
  hooks?: Record<string, unknown[]>;
  statusLine?: { command?: string };
}

function readSettings(fileOrJson: string, cwd: string): Settings | undefined {
  return parse(fileOrJson.trimStart().startsWith("{") ? fileOrJson : (readText(resolve(cwd, fileOrJson)) ?? ""));
}

/** A launch's statusline replaces the user's, so it has to wrap the one that Claude would have chosen. */
function statusLineInForce(cwd: string, env: Env): Settings["statusLine"] {
  const files = [".claude/settings.local.json", ".claude/settings.json", join(claudeHome(env), "settings.json")];
  return files.map((file) => readSettings(file, cwd)?.statusLine).find(Boolean);
}
