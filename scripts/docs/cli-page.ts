import type { Command, Group, Parameter } from "../../src/cli/command.ts";
import { commands } from "../../src/cli/commands.ts";
import { globalFlags } from "../../src/cli/context.ts";
import { argumentSyntax, flagSyntax } from "../../src/cli/program.ts";
import { code, fenced, page, prose, table } from "./markdown.ts";

interface Named {
  /** The whole command, such as `rimz config set`. */
  name: string;
  node: Command | Group;
}

export async function cliPage(root: Group = commands): Promise<string> {
  const all = await visibleCommands("rimz", root);
  return page("the commands in src/cli", [
    "# Command reference",
    root.details,
    "Results go to standard output. Errors, warnings and questions go to standard error. " +
      "Scripts should read `--json`, since the layout of tables may change.",
    table(
      ["Command", "What it does"],
      all.map(({ name, node }) => [`[${code(name)}](#${name.replaceAll(" ", "-")})`, node.summary]),
    ),
    "## Global flags",
    "These go anywhere on the line, except that `--version` comes first.",
    table(
      ["Flag", "Meaning"],
      [...flagRows(globalFlags), ["`-h, --help`", "Show a command's help"], ["`-V, --version`", "Print the version"]],
    ),
    "With `--color auto`, the default, the first of these that holds decides: `NO_COLOR` turns colour off, " +
      "`CLICOLOR_FORCE` turns it on, and `CLICOLOR=0` turns it off. " +
      "Otherwise it is on for a terminal whose `TERM` is not `dumb`.",
    "## Exit codes",
    table(
      ["Code", "Meaning"],
      [
        ["0", "Success"],
        ["1", "The command failed or was refused; the error says what to do"],
        ["2", "The command line is wrong"],
      ],
    ),
    ...all.flatMap(section),
  ]);
}

async function visibleCommands(above: string, group: Group): Promise<Named[]> {
  const found: Named[] = [];
  for (const [verb, load] of Object.entries(group.verbs)) {
    const { command: node } = await load();
    if (node.hidden) continue;
    const name = `${above} ${verb}`;
    found.push({ name, node }, ...("verbs" in node ? await visibleCommands(name, node) : []));
  }
  return found;
}

function section({ name, node }: Named): (string | undefined)[] {
  return [
    `${"#".repeat(name.split(" ").length)} ${name}`,
    `${prose(node.summary)}.`,
    "verbs" in node ? undefined : fenced("text", [usage(name, node)]),
    node.details && prose(node.details),
    node.aliases?.length ? `Also called ${node.aliases.map(code).join(" or ")}.` : undefined,
    "verbs" in node
      ? node.defaultVerb && `When the next word names no verb, ${code(node.defaultVerb)} runs.`
      : parameters(node),
    node.examples && fenced("sh", node.examples),
  ];
}

function usage(name: string, { args = {}, flags = {}, passthrough }: Command): string {
  const words = Object.entries(args).map(([key, arg]) => argumentSyntax(key, arg));
  return [name, Object.keys(flags).length > 0 && "[FLAGS]", ...words, passthrough && "[-- ARGS]"]
    .filter(Boolean)
    .join(" ");
}

function parameters({ args = {}, flags = {}, passthrough }: Command): string | undefined {
  return table(
    ["Argument or flag", "Meaning"],
    [
      ...Object.entries(args).map(([key, arg]) => [code(argumentSyntax(key, arg)), arg.help]),
      ...flagRows(flags),
      ...(passthrough ? [["`-- ARGS`", passthrough]] : []),
    ],
  );
}

function flagRows(flags: Record<string, Parameter<unknown>>): string[][] {
  return Object.entries(flags).map(([key, flag]) => {
    const choices = flag.choices ? `: ${flag.choices.map(code).join(", ")}` : "";
    const others = flag.excludes?.map((other) => code(flagSyntax(other, { help: "" })));
    return [code(flagSyntax(key, flag)), `${flag.help}${choices}${others ? `. Not with ${others.join(" or ")}` : ""}`];
  });
}
