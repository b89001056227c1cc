import type { Adapter } from "../adapter.ts";
import { hookCommand, parseHookCommand } from "../hook-command.ts";
import { briefed } from "./briefing.ts";
import { settingsInForce, withSettings } from "./launch-settings.ts";
import { grantIn, modeIn } from "./modes.ts";
import { HOOK_EVENTS, REPORTER } from "./reporting.ts";

export const launch: Adapter["launch"] = {
  modes: {
    plan: ["--permission-mode", "plan"],
    ask: ["--permission-mode", "manual"],
    auto: ["--permission-mode", "auto"],
    yolo: ["--dangerously-skip-permissions"],
  },
  withoutProject: { args: ["--setting-sources", "user", "--strict-mcp-config"] },
  modeIn,
  grantIn,
  model: (model) => ["--model", model],
  effort: (effort) => ["--effort", effort],
  briefed,
  reporting: (place) =>
    withSettings(place, (given) => {
      const hooks = { ...given.hooks };
      const ours = { hooks: [{ type: "command", command: hookCommand(REPORTER) }] };
      for (const event of HOOK_EVENTS) hooks[event] = [...(hooks[event] ?? []), ours];
      // A launch's statusline replaces the user's, so it has to wrap the one that Claude would have chosen.
      const theirs = [given, ...settingsInForce(place)].find(({ statusLine }) => statusLine)?.statusLine;
      const wrapped = parseHookCommand(theirs?.command) ?? { wrapped: theirs?.command };
      const statusLine = { ...theirs, type: "command", command: hookCommand(REPORTER, wrapped.wrapped) };
      return { ...given, hooks, statusLine };
    }),
};
