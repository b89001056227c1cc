import { takeFlag } from "../flag-values.ts";
import type { Mode } from "../launch.ts";
import { OVERRIDE_FLAGS, overriddenKey } from "./launch-config.ts";

const BYPASS = ["--dangerously-bypass-approvals-and-sandbox", "--yolo"];
/** Settings that widen the sandbox, or name a command for Codex to run outside it. */
const GRANTING_KEYS =
  /^(sandbox_workspace_write|permissions|default_permissions|profiles?|projects|hooks|notify|mcp_servers|model_providers|shell_environment_policy)\b/;
const GRANTING_FLAGS = ["--add-dir", "--profile", "-p", "--cd", "-C"];

/** A flag's last value, else that of the setting which it outranks. */
function chosen(args: readonly string[], flags: string[], key: string): string | undefined {
  const setting = takeFlag(args, OVERRIDE_FLAGS, (override) => overriddenKey(override) === key).values.at(-1);
  return takeFlag(args, flags).values.at(-1) ?? setting?.replace(/^[^=]*=|["'\s]/g, "");
}

export function modeIn(args: readonly string[]): Mode | undefined {
  const sandbox = chosen(args, ["--sandbox", "-s"], "sandbox_mode");
  const profile = chosen(args, [], "default_permissions");
  const approval = chosen(args, ["--ask-for-approval", "-a"], "approval_policy");
  const reviewer = chosen(args, [], "approvals_reviewer");
  if (args.some((arg) => BYPASS.includes(arg)) || [sandbox, profile].some((it) => it?.endsWith("danger-full-access")))
    return "yolo";
  if (args.includes("--approve-for-me") || args.includes("--full-auto") || (reviewer ?? "user") !== "user")
    return "auto";
  if (sandbox === "read-only" || (sandbox === undefined && profile === ":read-only")) return "plan";
  // With `never` it is refused what it would have asked for, which is no more than `on-request` allows.
  return (sandbox ?? approval) === undefined ? undefined : "ask";
}

export function grantIn(args: readonly string[]): string | undefined {
  const key = takeFlag(args, OVERRIDE_FLAGS)
    .values.map(overriddenKey)
    .find((key) => GRANTING_KEYS.test(key));
  const flag = GRANTING_FLAGS.find((flag) => takeFlag(args, [flag]).values.length > 0);
  return key ?? flag ?? args.find((arg) => arg.startsWith("--dangerously-") && !BYPASS.includes(arg));
}
