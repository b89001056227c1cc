import { takeFlag } from "../flag-values.ts";
import type { Mode } from "../launch.ts";

/** `acceptEdits` approves by itself, and `dontAsk` refuses whatever would be asked. */
const MODES: Record<string, Mode> = {
  plan: "plan",
  manual: "ask",
  default: "ask",
  dontAsk: "ask",
  acceptEdits: "auto",
  auto: "auto",
};

/** Each approves something in advance, runs a command at the start, or replaces the settings that would. */
const GRANTS =
  /^--(allowedTools|allowed-tools|allow-dangerously-skip-permissions|add-dir|settings|setting-sources|mcp-config|plugin-(dir|url)|agents|permission-prompt-tool)(?==|$)/;

export function modeIn(args: readonly string[]): Mode | undefined {
  if (args.includes("--dangerously-skip-permissions")) return "yolo";
  return modeNamed(takeFlag(args, ["--permission-mode"]).values.at(-1));
}

export function modeNamed(named: string | undefined): Mode | undefined {
  // One that we do not know may be any.
  return named === undefined ? undefined : Object.hasOwn(MODES, named) ? MODES[named] : "yolo";
}

export function grantIn(args: readonly string[]): string | undefined {
  return args.map((arg) => GRANTS.exec(arg)?.[0]).find(Boolean);
}
