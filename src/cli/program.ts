import { resolve } from "node:path";
import { isatty } from "node:tty";
import { Argument, Option, Command as Parser } from "commander";
import { thisBuild } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import type { Command, Group, Parameter } from "./command.ts";
import { type Context, globalFlags } from "./context.ts";
import { Output } from "./output.ts";

const HELP = ["-h", "--help", "help"];
const VERSION = ["-V", "--version"];

export function flagSyntax(key: string, { short, placeholder }: Parameter<unknown>): string {
  const long = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return `${short ? `-${short}, ` : ""}${long}${placeholder ? ` <${placeholder}>` : ""}`;
}

export function argumentSyntax(key: string, { required }: Parameter<unknown>): string {
  return required ? `<${key.toUpperCase()}>` : `[${key.toUpperCase()}]`;
}

/** Parses a command line against the declared commands, and runs the one that it names. */
export async function runProgram(root: Group, argv: string[]): Promise<void> {
  const globals = newParser("rimz");
  addFlags(globals, globalFlags);
  const { operands, unknown } = globals.parseOptions(argv);
  const words = [...operands, ...unknown];

  const program = newParser("rimz");
  addFlags(program, globalFlags);
  const [first] = words;
  if (first !== undefined && [...HELP, ...VERSION].includes(first)) program.version(thisBuild.version);
  // Bare `rimz` and `rimz --print` start the room, but a mistyped command must not be taken for a path.
  const starts = first === undefined || (first.startsWith("-") && ![...HELP, ...VERSION].includes(first));
  const separator = argv.indexOf("--");
  const line = {
    words: starts ? ["start", ...words] : words,
    afterDashes: separator < 0 ? [] : argv.slice(separator + 1),
  };
  await declare(program, root, line.words, line.afterDashes);
  await program.parseAsync(starts ? ["start", ...argv] : argv, { from: "user" });
}

function newParser(name: string): Parser {
  return new Parser(name)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("  add --help to see how it is used");
}

async function declare(parser: Parser, node: Command | Group, words: string[], afterDashes: string[]): Promise<void> {
  parser.summary(node.summary).description([node.summary, node.details].filter(Boolean).join("\n\n"));
  parser.aliases([...(node.aliases ?? [])]);
  if (node.examples) parser.addHelpText("after", `\nExamples:\n${node.examples.map((line) => `  ${line}`).join("\n")}`);
  if (!("verbs" in node)) return declareCommand(parser, node, afterDashes);

  const [next = "", ...rest] = words;
  for (const [name, load] of Object.entries(node.verbs)) {
    if (Object.hasOwn(node.verbs, next) && name !== next) continue;
    const { command } = await load();
    const child = newParser(name);
    await declare(child, command, rest, afterDashes);
    parser.addCommand(child, { hidden: command.hidden, isDefault: name === node.defaultVerb && !HELP.includes(next) });
  }
}

function declareCommand(parser: Parser, command: Command, afterDashes: string[]): void {
  const args = Object.entries(command.args ?? {});
  for (const [key, arg] of args) parser.addArgument(new Argument(argumentSyntax(key, arg), arg.help));
  addFlags(parser, command.flags ?? {});
  if (command.passthrough) {
    parser.allowUnknownOption().allowExcessArguments();
    parser.usage(`${parser.usage()} [-- ARGS]`).addHelpText("after", `\nARGS: ${command.passthrough}`);
  }
  parser.action(async () => {
    const words = command.passthrough ? ownWords(parser.args, afterDashes, args.length) : parser.args;
    const input: Record<string, unknown> = Object.fromEntries(args.map(([key], index) => [key, words[index]]));
    for (const [key, flag] of Object.entries(command.flags ?? {})) {
      input[key] = parser.getOptionValue(key) ?? (flag.placeholder ? undefined : false);
    }
    await command.run(input, contextOf(parser, command.passthrough ? afterDashes : []));
  });
}

/** The arguments before `--`, of a command that lets the parser's unknown options through. */
function ownWords(all: string[], afterDashes: string[], most: number): string[] {
  const words = all.slice(0, all.length - afterDashes.length).filter((word) => word !== "--");
  const flag = words.find((word) => /^--?[a-zA-Z][\w-]*(=|$)/.test(word));
  if (flag) {
    throw new UserError("usage", `unknown option '${flag}'`, { fix: "see --help, or put it after `--` to pass it on" });
  }
  if (words.length > most) {
    throw new UserError("usage", `unexpected argument '${words[most]}'`, {
      fix: "put text of several words in quotes",
    });
  }
  return words;
}

function addFlags(parser: Parser, flags: Record<string, Parameter<unknown>>): void {
  for (const [key, flag] of Object.entries(flags)) {
    const option = new Option(flagSyntax(key, flag), flag.help).conflicts([...(flag.excludes ?? [])]);
    if (flag.choices) option.choices(flag.choices);
    // `--no-attach` is a toggle of its own here, not the opposite of `--attach`.
    option.negate = false;
    parser.addOption(option);
  }
}

function contextOf(parser: Parser, passthrough: string[]): Context {
  const { root, mux, tmux, zellij, color, json } = parser.optsWithGlobals();
  return {
    env: process.env,
    cwd: process.cwd(),
    out: new Output({ env: process.env, color, json }),
    root: root === undefined ? undefined : resolve(root),
    mux: mux ?? (tmux ? "tmux" : zellij ? "zellij" : undefined),
    color,
    passthrough,
    interactive: isatty(0) && isatty(1),
  };
}
