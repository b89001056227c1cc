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

function longFlag(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function flagSyntax(key: string, { short, placeholder, optionalValue }: Parameter<unknown>): string {
  const values = { attached: `[=${placeholder}]`, separate: ` [${placeholder}]`, always: ` <${placeholder}>` };
  return `${short ? `-${short}, ` : ""}${longFlag(key)}${placeholder ? values[optionalValue ?? "always"] : ""}`;
}

export function argumentSyntax(key: string, { required, many }: Parameter<unknown>): string {
  const name = `${key.toUpperCase()}${many ? "..." : ""}`;
  return required ? `<${name}>` : `[${name}]`;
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
  // Any other word may be an alias, which only the loaded verbs know.
  const wanted = Object.hasOwn(node.verbs, next) ? next : next.startsWith("@") ? node.defaultVerb : undefined;
  parser.hook("preSubcommand", (_, verb) => {
    const isShort = verb.name() === node.defaultVerb && next !== node.defaultVerb;
    if (isShort) node.checkShortForm?.(words, () => parser.helpInformation());
  });
  for (const [name, load] of Object.entries(node.verbs)) {
    if (wanted !== undefined && name !== wanted) continue;
    const { command } = await load();
    const child = newParser(name);
    await declare(child, command, rest, afterDashes);
    const heading = Object.entries(node.headings ?? {}).find(([, verbs]) => verbs.includes(name))?.[0];
    if (heading) child.helpGroup(`${heading}:`);
    parser.addCommand(child, { hidden: command.hidden, isDefault: name === node.defaultVerb && !HELP.includes(next) });
  }
}

function declareCommand(parser: Parser, command: Command, afterDashes: string[]): void {
  const args = Object.entries(command.args ?? {});
  for (const [key, arg] of args) parser.addArgument(new Argument(argumentSyntax(key, arg), arg.help));
  addFlags(parser, command.flags ?? {});
  const takesDashes = command.passthrough !== undefined || Boolean(command.dashedText);
  if (command.usage) parser.usage(`[options] ${command.usage}`);
  if (takesDashes) parser.allowUnknownOption().allowExcessArguments();
  if (command.passthrough) {
    parser.usage(`${parser.usage()} [-- ARGS]`).addHelpText("after", `\nARGS: ${command.passthrough}`);
  }
  parser.action(async () => {
    const words = takesDashes ? ownWords(parser, afterDashes, command) : parser.args;
    const input: Record<string, unknown> = Object.fromEntries(
      args.map(([key, { many }], index) => [key, many ? words.slice(index) : words[index]]),
    );
    for (const [key, flag] of Object.entries(command.flags ?? {})) {
      input[key] = parser.getOptionValue(key) ?? (flag.many ? [] : flag.placeholder ? undefined : false);
    }
    await command.run(input, contextOf(parser, command.passthrough ? afterDashes : []));
  });
}

/** The arguments of a command that lets unknown options through: those after `--` too, unless it passes them on. */
function ownWords(parser: Parser, afterDashes: string[], command: Command): string[] {
  const { args = {}, flags = {}, passthrough, dashedText } = command;
  const all = parser.args;
  const [most, keepsRest] = [Object.keys(args).length, !passthrough];
  const words = all.slice(0, all.length - afterDashes.length).filter((word) => word !== "--");
  const flag = words.find((word) => /^--?[a-zA-Z][\w-]*(=|$)/.test(word));
  if (flag && dashedText !== "always") {
    const fix = `see --help, or put it after \`--\` ${keepsRest ? "if it is text" : "to pass it on"}`;
    throw new UserError("usage", `unknown option '${flag}'`, { fix });
  }
  if (keepsRest) words.push(...afterDashes);
  if (words.length > most) {
    const bare = Object.keys(flags).find(
      (key) => flags[key]?.optionalValue === "attached" && parser.getOptionValue(key) === true,
    );
    const value = words.find((word) => /^\d\S*$/.test(word));
    throw new UserError("usage", `unexpected argument '${words[most]}'`, {
      fix:
        bare && value
          ? `a value needs an equals sign: ${longFlag(bare)}=${value}`
          : "put text of several words in quotes",
    });
  }
  return words;
}

function addFlags(parser: Parser, flags: Record<string, Parameter<unknown>>): void {
  for (const [key, flag] of Object.entries(flags)) {
    const isAttached = flag.optionalValue === "attached";
    const syntax = flagSyntax(key, isAttached ? { ...flag, optionalValue: "separate" } : flag);
    const option = new Option(syntax, flag.help).conflicts([...(flag.excludes ?? [])]);
    if (flag.many) option.argParser((value, earlier: string[] | undefined) => [...(earlier ?? []), value]);
    if (isAttached) attachValue(parser, option, flagSyntax(key, flag));
    if (flag.choices) option.choices(flag.choices);
    // `--no-attach` is a toggle of its own here, not the opposite of `--attach`.
    option.negate = false;
    parser.addOption(option);
  }
}

/** The parser would give `--wait` the next word, so the bare flag is handed to it as `--wait=`. */
function attachValue(parser: Parser, option: Option, syntax: string): void {
  option.flags = syntax;
  option.argParser((value) => value || true);
  const parse = parser.parseOptions.bind(parser);
  parser.parseOptions = (words) => {
    const end = words.includes("--") ? words.indexOf("--") : words.length;
    return parse(words.map((word, at) => (word === option.long && at < end ? `${word}=` : word)));
  };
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
