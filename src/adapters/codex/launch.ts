import type { Env } from "../../os/paths.ts";
import type { Adapter } from "../adapter.ts";
import { hookCommand } from "../hook-command.ts";
import { briefed } from "./briefing.ts";
import { eventKey, installedHooks } from "./installed.ts";
import { grantIn, modeIn } from "./modes.ts";
import { HOOK_EVENTS, TITLE_ITEMS } from "./reporting.ts";

export const launch: Adapter["launch"] = {
  modes: {
    // Codex has no flag for its plan mode.
    plan: [],
    ask: ["--ask-for-approval", "on-request"],
    auto: ["--approve-for-me"],
    yolo: ["--dangerously-bypass-approvals-and-sandbox"],
  },
  holding: { plan: ["--sandbox", "read-only"] },
  // Its one switch, an untrusted folder, stops at a dialog. But its sandbox keeps the `.codex` where it starts read-only.
  withoutProject: { args: [], staysPut: true },
  modeIn,
  grantIn,
  model: (model) => ["--model", model],
  effort: (effort) => ["-c", `model_reasoning_effort=${JSON.stringify(effort)}`],
  briefed,
  needsMailbox: true,
  reporting({ args, env }) {
    const command = hookCommand({ kind: "codex", route: "pane" });
    const trust = HOOK_EVENTS.map((event) => {
      const key = eventKey(event);
      return `"/<session-flags>/config.toml:${key}:0:0"={trusted_hash="${trustHash(key, command)}"}`;
    });
    const settings = [
      ...HOOK_EVENTS.map((event) => `hooks.${event}=[{hooks=[{type="command",command=${JSON.stringify(command)}}]}]`),
      // This trusts the hooks of these very flags, for this launch, and no others.
      `hooks.state={${[...trust, ...installedOff(env)].join(",")}}`,
      `tui.terminal_title=${JSON.stringify([...TITLE_ITEMS, "project-name"])}`,
    ];
    // In its shared daemon the session would run with another pane's environment, and outlive its own pane.
    return [
      ...(args.includes("--no-daemon") ? [] : ["--no-daemon"]),
      ...settings.flatMap((setting) => ["-c", setting]),
      ...args,
    ];
  },
};

/** The hooks of `hooks install` would report all again, and until they are trusted Codex stops to have them reviewed. */
function installedOff(env: Env): string[] {
  return installedHooks(env).flatMap(({ event, command, keys }) => {
    const hash = trustHash(eventKey(event), String(command));
    return keys.map((key) => `${JSON.stringify(key)}={enabled=false,trusted_hash="${hash}"}`);
  });
}

/** Codex hashes a hook as compact JSON with sorted keys and its defaults filled in. */
function trustHash(event: string, command: string): string {
  const timeout = event === "interrupt" ? 1 : 600;
  const hook = JSON.stringify({ event_name: event, hooks: [{ async: false, command, timeout, type: "command" }] });
  return `sha256:${Bun.SHA256.hash(hook, "hex")}`;
}
