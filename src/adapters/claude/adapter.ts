import type { Adapter } from "../adapter.ts";
import { composer } from "./composer.ts";
import { dialogs } from "./dialogs.ts";
import { launch } from "./launch.ts";
import { readReport } from "./reports.ts";
import { hooks } from "./settings.ts";
import { shaping } from "./shaping.ts";
import { statusFile } from "./status-file.ts";
import { transcript } from "./transcript.ts";

const OTHER_COMMANDS =
  /^(agents|auth|config|doctor|install|mcp|plugins?|remote-control|setup-token|update|upgrade|-v|--version|-h|--help)$/;

export const claude: Adapter = {
  kind: "claude",
  name: "Claude Code",
  color: 173,
  command: ["claude"],
  installHint: "npm install -g @anthropic-ai/claude-code",
  sessionVariables: /^CLAUDE(CODE|_PID|_PROJECT_DIR|_CODE_(SESSION_ID|CHILD_SESSION|ENTRYPOINT|MESSAGING_\w+))$/,
  isSession: ([first = ""]) => !OTHER_COMMANDS.test(first),
  isSharedProcess: (argv) => argv[1] === "daemon",
  resumeCommand: (session) => ["claude", "--resume", session],
  projectSettings: [".claude", ".mcp.json"],
  launch,
  shaping,
  composer,
  dialogs,
  hooks,
  readReport,
  statusFile,
  transcript,
};
