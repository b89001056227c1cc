import type { Command, Group, Parameter } from "../command.ts";
import { globalFlags } from "../context.ts";
import { flagSyntax } from "../program.ts";

type Named = [key: string, parameter: Parameter<unknown>];

/** Where the cursor stands in a command line, by the commands' own declarations. */
export interface Position {
  /** The verbs so far, by their full names, with a default verb filled in. */
  path: string[];
  /** The group whose verbs could come next. */
  group: Group | undefined;
  flags: Named[];
  /** The argument, or the flag's value, that the word under the cursor would be. */
  wanted: Named | undefined;
  isFlagValue: boolean;
  /** The arguments and flags so far, by key. */
  given: Record<string, string>;
  /** What the word has before the value: `--color=`. */
  prefix: string;
}

const HELP: Named = ["help", { help: "Show how it is used", short: "h" }];
const VERSION: Named = ["version", { help: "Print the version", short: "V" }];

export function spellings([key, flag]: Named): string[] {
  return flagSyntax(key, { ...flag, placeholder: undefined }).split(", ");
}

export async function verbsOf({ verbs }: Group, prefix = ""): Promise<[string, Command | Group][]> {
  const loads = Object.entries(verbs).filter(([name]) => name.startsWith(prefix));
  return Promise.all(loads.map(async ([name, load]) => [name, (await load()).command]));
}

/** Undefined where nothing of ours can follow: after `--`, or after an unknown verb. */
export async function locate(root: Group, before: readonly string[], typed: string): Promise<Position | undefined> {
  const path: string[] = [];
  const given: Record<string, string> = {};
  let node: Command | Group = root;
  let flag: Named | undefined;
  let count = 0;
  const flagsOf = (owner: Command | Group): Named[] => [
    ...Object.entries("verbs" in owner ? {} : (owner.flags ?? {})),
    ...Object.entries(globalFlags),
    HELP,
  ];
  const flagNamed = (word: string, owner: Command | Group) =>
    flagsOf(owner).find((named) => spellings(named).includes(word));
  // Bare `rimz` takes the flags of `start`, but not its argument.
  const implied = async (group: Group, forFlag: boolean): Promise<Command | Group> => {
    const name = group.defaultVerb ?? (group === root && forFlag ? "start" : undefined);
    const load = name === undefined ? undefined : group.verbs[name];
    if (name === undefined || !load) return group;
    path.push(name);
    return (await load()).command;
  };

  for (const word of before) {
    if (word === "--") return undefined;
    if (flag && !(flag[1].optionalValue && word.startsWith("-"))) {
      given[flag[0]] = word;
      flag = undefined;
    } else if (/^--?[a-zA-Z][\w-]*(=|$)/.test(word)) {
      const [name = "", value] = word.split(/=(.*)/s);
      if ("verbs" in node && !flagNamed(name, node)) node = await implied(node, true);
      const named = flagNamed(name, node);
      if (named) given[named[0]] = value ?? "";
      flag = named?.[1].placeholder && named[1].optionalValue !== "attached" && value === undefined ? named : undefined;
    } else {
      if ("verbs" in node) {
        const verb = await verbNamed(node, word);
        if (verb) path.push(verb[0]);
        node = verb?.[1] ?? (await implied(node, false));
        if (verb) continue;
      }
      if ("verbs" in node) return undefined;
      given[argumentAt(node, count++)?.[0] ?? ""] = word;
    }
  }

  const isFlag = typed.startsWith("-");
  if (flag && !(flag[1].optionalValue && isFlag)) {
    return { path, group: undefined, flags: [], wanted: flag, isFlagValue: true, given, prefix: "" };
  }
  const group = "verbs" in node && !isFlag ? node : undefined;
  const atTop = node === root;
  if ("verbs" in node) node = await implied(node, isFlag);
  const [prefix = "", name] = /^(--[\w-]+)=/.exec(typed) ?? [];
  if (name) return { path, group, flags: [], wanted: flagNamed(name, node), isFlagValue: true, given, prefix };
  return {
    ...{ path, group, given, prefix, isFlagValue: false },
    flags: isFlag ? [...flagsOf(node), ...(atTop ? [VERSION] : [])] : [],
    wanted: isFlag || "verbs" in node ? undefined : argumentAt(node, count),
  };
}

async function verbNamed(group: Group, word: string): Promise<[string, Command | Group] | undefined> {
  const load = Object.hasOwn(group.verbs, word) ? group.verbs[word] : undefined;
  if (load) return [word, (await load()).command];
  if (word.startsWith("@")) return undefined;
  // Only a loaded verb knows its aliases, and one with the same initial is the likeliest.
  for (const prefix of [word.charAt(0), ""]) {
    const verb = (await verbsOf(group, prefix)).find(([, { aliases }]) => aliases?.includes(word));
    if (verb) return verb;
  }
  return undefined;
}

function argumentAt({ args = {} }: Command, index: number): Named | undefined {
  const all = Object.entries(args);
  return all[index] ?? all.find(([, { many }]) => many);
}
