import type { Adapter } from "../adapter.ts";
import { composer } from "./composer.ts";
import { dialogs } from "./dialogs.ts";
import { launch } from "./launch.ts";
import { readReport } from "./reports.ts";
import { rollout } from "./rollout.ts";
import { hooks } from "./settings.ts";
import { shaping } from "./shaping.ts";
import { readTitle } from "./title.ts";

const OTHER_COMMANDS =
  /^(agents|app-server|apply|cloud|completion|debug|e|exec|features|help|log(in|out)|mcp(-server)?|queue|remote-control|review|sandbox|update|-V|--version|-h|--help)$/;

export const codex: Adapter = {
  kind: "codex",
  name: "Codex",
  color: 68,
  command: ["codex"],
  installHint: "npm install -g @openai/codex",
  sessionIdVariable: "CODEX_THREAD_ID",
  sessionVariables: /^CODEX_(THREAD_ID|SESSION_ID|TOOL_CALL_ID|PERMISSION_PROFILE|CI|SANDBOX\w*)$/,
  isSession: ([first = ""]) => !OTHER_COMMANDS.test(first),
  isSharedProcess: (argv) => argv[1] === "app-server",
  resumeCommand: (session) => ["codex", "resume", session],
  projectSettings: [".codex"],
  launch,
  shaping,
  composer,
  dialogs,
  hooks,
  silentHooksTip: "trust the hooks: /hooks in Codex",
  readReport,
  readTitle,
  transcript: rollout,
};
