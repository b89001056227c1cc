import type { Context } from "./context.ts";

/** An argument or a flag. `Value` is what `run` receives for it. */
export interface Parameter<Value> {
  help: string;
  required?: boolean;
  /** The name of a flag's value in help; a flag without one is a toggle. */
  placeholder?: string;
  short?: string;
  choices?: readonly string[];
  /** Flags, by key, that cannot be given with this one. */
  excludes?: readonly string[];
  /** An argument that takes all the remaining words, or a flag that can be given again. */
  many?: boolean;
  /** The flag's value may be left out. With `attached` it can only follow an `=`, and never takes the next word. */
  optionalValue?: "attached" | "separate";
  /** Never set: it only carries the type. */
  value?: Value;
}

type Parameters = Record<string, Parameter<unknown>>;
export type Values<Declared extends Parameters> = {
  [Key in keyof Declared]: Declared[Key] extends Parameter<infer Value> ? Value : never;
};
type FlagOptions = Pick<Parameter<unknown>, "short" | "excludes">;

interface Described {
  summary: string;
  /** Further paragraphs for `--help` and the reference. */
  details?: string;
  aliases?: readonly string[];
  /** For commands that only RimZ itself runs. */
  hidden?: boolean;
  examples?: readonly string[];
}

/** Parsing, help and the reference page all come from this declaration. */
export interface Command<Args extends Parameters = Parameters, Flags extends Parameters = Parameters>
  extends Described {
  args?: Args;
  /** Keyed in camel case: `dryRun` is `--dry-run`. */
  flags?: Flags;
  /** What the words after `--` are for. With this set, an argument of several words may start with a dash. */
  passthrough?: string;
  /** Lets an argument of several words, such as a list in Markdown, start with a dash. With `always`, one word too. */
  dashedText?: boolean | "always";
  /** The arguments as help shows them, where the first can be left out and `run` sorts the words. */
  usage?: string;
  run(input: Values<Args> & Values<Flags>, context: Context): Promise<void> | void;
}

export interface Group extends Described {
  /** Loaded on demand, so that a command pays only for its own code. */
  verbs: Record<string, () => Promise<{ command: Command | Group }>>;
  /** The verb that runs when the next word names none. */
  defaultVerb?: string;
  /** Can refuse the words that are about to go to the default verb, which the user did not name. */
  checkShortForm?(words: readonly string[], help: () => string): void;
  /** Headings for `--help`, with the verbs under each. */
  headings?: Record<string, readonly string[]>;
}

export function defineCommand<Args extends Parameters, Flags extends Parameters>(
  command: Command<Args, Flags>,
): Command {
  return command as Command;
}

export function required(help: string): Parameter<string> {
  return { help, required: true };
}

export function optional(help: string): Parameter<string | undefined> {
  return { help };
}

export function several(help: string, { required = false } = {}): Parameter<string[]> {
  return { help, required, many: true };
}

export function repeated(placeholder: string, help: string, options: FlagOptions = {}): Parameter<string[]> {
  return { help, placeholder, many: true, ...options };
}

/** True where the flag is given with no value. */
export function maybeValued(
  placeholder: string,
  optionalValue: "attached" | "separate",
  help: string,
  options: FlagOptions = {},
): Parameter<string | true | undefined> {
  return { help, placeholder, optionalValue, ...options };
}

export function toggle(help: string, options: FlagOptions = {}): Parameter<boolean> {
  return { help, ...options };
}

export function valued(placeholder: string, help: string, options: FlagOptions = {}): Parameter<string | undefined> {
  return { help, placeholder, ...options };
}

export function choice<const Choice extends string>(
  placeholder: string,
  choices: readonly Choice[],
  help: string,
  options: FlagOptions = {},
): Parameter<Choice | undefined> {
  return { help, placeholder, choices, ...options };
}

export const json = toggle("Print JSON, the stable form for scripts");
