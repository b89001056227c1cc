import { statSync } from "node:fs";
import { resolve } from "node:path";
import { ifPresent, readText } from "../../os/files.ts";
import { takeFlag } from "../flag-values.ts";
import { type Briefing, type LaunchPlace, MAX_INSTRUCTION_BYTES } from "../launch.ts";
import { type Settings, settingsInForce, withSettings } from "./launch-settings.ts";

/** The commands that only talk or read, or write to a team's board. */
const ALLOWED = [
  "Bash(rimz asks)",
  ...["message", "agents list", "agents show", "agents wait", "asks list", "asks show", "transcript"].map(
    (command) => `Bash(rimz ${command} *)`,
  ),
  ...["flip", "record", "list", "show", "wait"].map((verb) => `Bash(rimz teams ${verb} *)`),
];
/** With these a command would launch an agent, read a file, dismiss an ask, hide its sender or leave the room. */
const ASKED = {
  message: ["create", "file", "force", "no-from", "root"],
  "teams record": ["file", "root"],
  "teams flip": ["root"],
};

export function briefed(place: LaunchPlace, { text, mode, delegates }: Briefing): string[] {
  return withSettings({ ...place, args: withAppendedPrompt(place, text) }, (given) => {
    const { allow = [], ask = [], deny = [] } = given.permissions ?? {};
    // An `ask` rule outranks every `allow` and every mode, so ours would stop an agent that the user has let go.
    const settings = mode === "yolo" ? undefined : [given, ...settingsInForce(place)];
    const asked = Object.entries(ASKED)
      .filter(([command]) => settings && !needsNoApproval(command, place, mode, settings))
      .flatMap(([command, flags]) => flags.map((flag) => `Bash(rimz ${command} *--${flag}*)`));
    const permissions = {
      ...given.permissions,
      allow: [allow, ALLOWED].flat(),
      ask: [ask, asked].flat(),
      deny: [deny, delegates ? [] : ["Agent"]].flat(),
    };
    return { ...given, permissions };
  });
}

function needsNoApproval(
  command: string,
  { args }: LaunchPlace,
  mode: Briefing["mode"],
  settings: Settings[],
): boolean {
  const configured = settings.find(({ permissions }) => permissions?.defaultMode)?.permissions?.defaultMode;
  return (
    args.includes("--dangerously-skip-permissions") ||
    (takeFlag(args, ["--permission-mode"]).values.at(-1) ?? mode ?? configured) === "bypassPermissions" ||
    settings.flatMap(({ permissions }) => permissions?.allow ?? []).some((rule) => allows(rule, command))
  );
}

/** Whether a rule lets through every use of one of our commands. */
function allows(rule: string, command: string): boolean {
  const start = rule === "Bash" ? "" : /^Bash\((.*?)[: ]?\*\)$/.exec(rule)?.[1];
  return start !== undefined && `rimz ${command} `.startsWith(start && `${start} `);
}

/** Claude takes one addition to its prompt, so the user's goes into ours. One that cannot is left to stand alone. */
function withAppendedPrompt({ args, cwd }: LaunchPlace, text: string): readonly string[] {
  const inline = takeFlag(args, ["--append-system-prompt"]);
  const files = takeFlag(inline.rest, ["--append-system-prompt-file"]);
  const theirs = [...inline.values.slice(-1), ...files.values.slice(-1).map((file) => readSmall(resolve(cwd, file)))];
  const whole = [...theirs, text].join("\n\n");
  if (theirs.includes(undefined) || Buffer.byteLength(whole) > MAX_INSTRUCTION_BYTES) return args;
  return [...files.rest, "--append-system-prompt", whole];
}

function readSmall(path: string): string | undefined {
  const stats = ifPresent(() => statSync(path));
  return stats?.isFile() && stats.size <= MAX_INSTRUCTION_BYTES ? readText(path) : undefined;
}
