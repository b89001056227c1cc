import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Table, tomlValue } from "../../config/values.ts";
import { takeFlag } from "../flag-values.ts";
import { type Briefing, type LaunchPlace, MAX_INSTRUCTION_BYTES } from "../launch.ts";
import { LaunchConfig, OVERRIDE_FLAGS, overriddenKey, SYSTEM_DIRECTORY } from "./launch-config.ts";

const SANDBOX_FLAGS = ["-s", "--sandbox"];
const CHOOSE_A_SANDBOX = ["--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo"];
const OUR_PROFILE = "rimz";

export function briefed(place: LaunchPlace, briefing: Briefing): string[] {
  const { text, mode, mailbox, delegates } = briefing;
  const config = new LaunchConfig(place);
  const profile = mode === "auto" || mode === "yolo" ? undefined : profileInForce(place, config);
  const settings: Table = {
    ...instructions(config, text),
    ...shellVariables(config, briefing),
    ...(mailbox && writableRoots(config, mailbox)),
    ...(mailbox &&
      profile && {
        default_permissions: OUR_PROFILE,
        [`permissions.${OUR_PROFILE}`]: { extends: profile, filesystem: { [mailbox]: "write" } },
      }),
    ...(!delegates && { "agents.enabled": false, "features.multi_agent_v2": false }),
  };
  // The flag would outrank our profile, which says the same.
  const args = mailbox && profile ? takeFlag(place.args, SANDBOX_FLAGS).rest : place.args;
  const theirs = takeFlag(args, OVERRIDE_FLAGS, (override) => Object.hasOwn(settings, overriddenKey(override))).rest;
  return [...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${tomlValue(value)}`]), ...theirs];
}

function instructions(config: LaunchConfig, text: string): Table {
  const whole = [config.find("developer_instructions")?.value, text].filter(Boolean).join("\n\n");
  return Buffer.byteLength(tomlValue(whole)) > MAX_INSTRUCTION_BYTES ? {} : { developer_instructions: whole };
}

/** What the user has set stays. Codex puts their `PATH` in place after a shell's start-up files, ours included. */
function shellVariables(config: LaunchConfig, { variables, bin }: Briefing): Table {
  const theirs = (name: string): unknown => config.find("shell_environment_policy", "set", name)?.value;
  const entries = Object.entries(variables).filter(([name]) => theirs(name) === undefined);
  if (theirs("PATH")) entries.push(["PATH", `${bin}:${theirs("PATH")}`]);
  return Object.fromEntries(entries.map(([name, value]) => [`shell_environment_policy.set.${name}`, value]));
}

/** `--add-dir` would be simpler, but Codex refuses to start with it whenever its sandbox turns out read-only. */
function writableRoots(config: LaunchConfig, mailbox: string): Table {
  const { value = [], directory = "/" } = config.find("sandbox_workspace_write", "writable_roots") ?? {};
  if (!Array.isArray(value)) return {};
  const theirs = value.map((root) => (/^[~/]/.test(root) ? root : resolve(directory, String(root))));
  return { "sandbox_workspace_write.writable_roots": [...theirs, mailbox] };
}

/** The permission profile to extend, for the sandboxes that ignore writable roots: read-only ones, and profiles. */
function profileInForce({ args }: LaunchPlace, config: LaunchConfig): string | undefined {
  // An administrator's rules may forbid a profile of ours.
  if (existsSync(join(SYSTEM_DIRECTORY, "requirements.toml"))) return undefined;
  if (args.some((arg) => CHOOSE_A_SANDBOX.includes(arg))) return undefined;
  const flag = takeFlag(args, SANDBOX_FLAGS).values.at(-1);
  const chosen: Table =
    flag === undefined
      ? (config.layers.find(({ table }) => table.default_permissions ?? table.sandbox_mode)?.table ?? {})
      : { sandbox_mode: flag };
  const { default_permissions: profile, sandbox_mode: sandbox = config.isUnknownFolder && "read-only" } = chosen;
  if (typeof profile === "string") return [":danger-full-access", OUR_PROFILE].includes(profile) ? undefined : profile;
  return sandbox === "read-only" ? ":read-only" : undefined;
}
