import { join } from "node:path";
import { type Env, userHome } from "../../os/paths.ts";
import type { Reporter } from "../hook-command.ts";

/** A Codex typed by hand runs its hooks in a shared daemon, with another pane's environment or none. */
export const INSTALLED_REPORTER: Reporter = { kind: "codex", route: "all" };

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "SubagentStart",
  "SubagentStop",
  "PreCompact",
  "PostCompact",
  "Stop",
  "Interrupt",
] as const;

/** The title is what ties a session to its pane, and `activity` is the only item that shows an open dialog. */
export const TITLE_ITEMS = ["activity", "run-state", "thread-id"] as const;

export function codexHome(env: Env): string {
  return env.CODEX_HOME || join(userHome(env), ".codex");
}
