import { join } from "node:path";
import { type Env, userHome } from "../../os/paths.ts";
import type { Reporter } from "../hook-command.ts";

/** The same for installed hooks and for launch flags, because Claude runs an identical command once. */
export const REPORTER: Reporter = { kind: "claude", route: "pane", pidVariable: "CLAUDE_PID" };

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStart",
  "SubagentStop",
  "PreCompact",
  "PostCompact",
  "Stop",
  "StopFailure",
] as const;

export function claudeHome(env: Env): string {
  return env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude");
}
