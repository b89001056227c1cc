import { basename } from "node:path";
import type { Adapter } from "../adapters/adapter.ts";
import { adapters } from "../adapters/registry.ts";

const SHELLS = /^-?(ba|da|z|k|c|tc|fi)?sh$|^-?(nu|elvish|xonsh)$/;
const SHELL_VALUED = /^([-+][a-z]*[oO]|-C|--(rcfile|init-file|init-command|config|env-config))$/;
/** Programs that only run another, with the flags of each that take a value. */
const WRAPPERS: Record<string, RegExp> = {
  env: /^-[uC]$/,
  sudo: /^-[ugpChD]$/,
  timeout: /^-[sk]$/,
  nice: /^-n$/,
  node: /^(-r|--require|--import)$/,
  npx: /^(-p|--package)$/,
};

/** A command line from the program that it really runs, past `env`, `sudo`, `sh -c`, `node` and the like. */
export function lookThrough(argv: readonly string[]): string[] {
  const [first = "", ...args] = argv;
  const program = basename(first).replace(/^-|\.(exe|[cm]?js)$/g, "");
  if (SHELLS.test(program)) {
    const words = shellCommand(args);
    return words[0] ? lookThrough(words) : [program];
  }
  const valued = Object.hasOwn(WRAPPERS, program) ? WRAPPERS[program] : undefined;
  const start = valued
    ? args.findIndex((arg, at) => !/^(-|\w+=|[\d.]+[smhd]?$)/.test(arg) && !valued.test(args[at - 1] ?? ""))
    : -1;
  return start < 0 ? [program, ...args] : lookThrough(args.slice(start));
}

/** What a shell's arguments have it run: nothing for one at its prompt. */
function shellCommand(args: string[]): string[] {
  const start = args.findIndex((arg, at) => !/^[-+]/.test(arg) && !SHELL_VALUED.test(args[at - 1] ?? ""));
  if (start < 0) return [];
  const inline = args.slice(0, start).some((flag) => /^-[a-z]*c[a-z]*$/.test(flag));
  const words = inline ? (args[start]?.trim().split(/\s+/) ?? []) : args.slice(start);
  return words.slice(
    Math.max(
      0,
      words.findIndex((word) => word !== "exec" && !/^\w+=/.test(word)),
    ),
  );
}

export function isShell(words: readonly string[]): boolean {
  return SHELLS.test(words[0] ?? "");
}

/** The agent whose session this process is. A shell that is about to run one is not it. */
export function recognise(argv: readonly string[]): Adapter | undefined {
  if (isShell([basename(argv[0] ?? "")])) return undefined;
  const words = lookThrough(argv);
  return adapters.find(
    (adapter) =>
      adapter.command.every((word, at) => word === words[at]) && adapter.isSession(words.slice(adapter.command.length)),
  );
}
