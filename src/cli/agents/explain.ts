import { tilde } from "../../os/paths.ts";
import { shellLine } from "../../os/shell.ts";
import { existingDirectory } from "../../room/workspace.ts";
import { span } from "../../term/style.ts";
import { defineCommand, json, optional, required, valued } from "../command.ts";
import { connect } from "../connect.ts";
import { engineFlags, overridesFrom, placeFlags, promptFlags } from "./launch-flags.ts";

/** A longer argument is a prompt or a table of settings, and would bury the others. */
const LONGEST_SHOWN = 160;

export const command = defineCommand({
  summary: "Show what a launch would run, and launch nothing",
  details:
    "It prints each agent's command line, the changes to your environment, and its prompts. The project's variables, " +
    "and values that look like secrets, are hidden. Long arguments are cut short, except with --json.",
  args: { spec: required("As for `rimz agents launch`"), prompt: optional("The first prompt") },
  flags: {
    ...engineFlags,
    ...promptFlags,
    channel: placeFlags.channel,
    cwd: valued("DIR", "Run in this directory"),
    json,
  },
  passthrough: "passed to each agent's own command line",
  examples: ["rimz agents explain planner", "rimz agents explain forge --json"],
  async run({ spec, prompt, channel, cwd, ...flags }, context) {
    const { out, env } = context;
    const { warnings, ...explained } = await connect(context).call("agents.explain", {
      ...overridesFrom(flags),
      ...{ spec, prompt, channel, args: context.passthrough, background: true, interactive: false },
      cwd: cwd === undefined ? undefined : existingDirectory(cwd),
    });
    for (const { message, fix } of warnings) out.warn(message, fix);
    out.result(explained, ({ agents, programs }) => [
      ...agents.flatMap(({ cell, kind, model, effort, mode, cwd, argv, env: { set, unset }, ...texts }) => [
        [span(cell, { bold: true }), span(`  ${[kind, model, effort, mode].filter(Boolean).join(" · ")}`)],
        ...section("directory", [cwd === null ? "a new, empty one" : tilde(cwd, env)]),
        ...section("command", commandLines(argv)),
        ...section("environment", [
          ...Object.entries(set).map(([name, value]) => `${name}=${shellLine([value])}`),
          ...unset.map((name) => `unset ${name}`),
        ]),
        ...section("system prompt", texts.system_prompt?.split("\n")),
        ...section("added to the system prompt", texts.appended_prompt.split("\n")),
        ...section("prompt", texts.prompt?.split("\n")),
        "",
      ]),
      ...programs.flatMap(({ cell, argv }) => [
        [span(cell, { bold: true })],
        ...section("command", [shellLine(argv)]),
        "",
      ]),
    ]);
  },
});

function section(title: string, lines: string[] | undefined) {
  return lines ? [[span(`  ${title}`, { dim: true })], ...lines.map((line) => `    ${line}`)] : [];
}

/** A line for each flag and its values. */
function commandLines(argv: string[]): string[] {
  const lines: string[][] = [];
  for (const arg of argv) {
    if (lines.length === 0 || arg.startsWith("-")) lines.push([]);
    const flat = arg.replaceAll("\n", "\\n");
    lines.at(-1)?.push(flat.length > LONGEST_SHOWN ? `${flat.slice(0, LONGEST_SHOWN)}…` : flat);
  }
  return lines.map((words) => shellLine(words));
}
