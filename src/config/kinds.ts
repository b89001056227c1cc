import { split } from "shlex";
import * as v from "valibot";
import { readDuration } from "../os/duration.ts";
import { isTable } from "./values.ts";

/** The values that a key accepts. */
export interface Kind<Value> {
  schema: v.GenericSchema<unknown, Value>;
  /** Completes "it must be …". */
  expected: string;
  /** Whether `config set` takes the value as it is typed, rather than as TOML. */
  isText: boolean;
  /** All of its values, where they are few. */
  choices?: readonly string[];
  /** For a table whose keys the user names: what each of them accepts. */
  entry?: Kind<string>;
}

export function oneOf<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  const quoted = choices.map((choice) => `"${choice}"`);
  return {
    schema: v.picklist(choices),
    choices,
    expected: `${quoted.slice(0, -1).join(", ")} or ${quoted.at(-1)}`,
    isText: true,
  };
}

export function wholeNumber(least: number, most?: number): Kind<number> {
  return {
    schema: v.pipe(v.number(), v.safeInteger(), v.minValue(least), v.maxValue(most ?? Infinity)),
    expected: most === undefined ? `a whole number, ${least} or more` : `a whole number from ${least} to ${most}`,
    isText: false,
  };
}

export const anyText: Kind<string> = { schema: v.string(), expected: "a text in quotes", isText: true };

function textThat(isValid: (text: string) => boolean, expected: string): Kind<string> {
  return { schema: v.pipe(v.string(), v.check(isValid)), expected, isText: true };
}

export const duration = textThat((text) => readDuration(text) !== undefined, 'a duration such as "30m" or "1h30m"');

export const timeZone = textThat((name) => {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}, 'a zone such as "Europe/Paris"');

export type Threshold = { percent: number } | { tokens: number } | "off";

export function readThreshold(text: string): Threshold | undefined {
  const [, digits, unit] = /^(\d+)([km%]?)$/.exec(text.trim().toLowerCase()) ?? [];
  const count = Number(digits);
  if (!count) return text.trim().toLowerCase() === "off" ? "off" : undefined;
  if (unit === "%") return count <= 100 ? { percent: count } : undefined;
  return { tokens: count * (unit === "k" ? 1e3 : unit === "m" ? 1e6 : 1) };
}

export const threshold: Kind<string> = {
  schema: v.pipe(
    v.union([v.string(), v.number()]),
    v.transform(String),
    v.check((text) => readThreshold(text) !== undefined),
  ),
  expected: 'tokens such as "180k", a share such as "70%", or "off"',
  isText: true,
};

/** The tokens at which an agent compacts by itself, or undefined outside the range that agents accept. */
export function readWindow(text: string): number | undefined {
  const read = readThreshold(text);
  return typeof read === "object" && "tokens" in read && read.tokens >= 1e5 && read.tokens <= 1e6
    ? read.tokens
    : undefined;
}

export const compactionWindow: Kind<string> = {
  schema: v.pipe(
    threshold.schema,
    v.check((text) => readWindow(text) !== undefined),
  ),
  expected: 'tokens from "100k" to "1M"',
  isText: true,
};

/** The words of a command line as a shell would split it, or undefined where a quote is left open. */
export function readWords(line: string): string[] | undefined {
  try {
    return line.includes("\0") ? undefined : split(line);
  } catch {
    return undefined;
  }
}

export const commandLine = textThat((line) => Boolean(readWords(line)?.[0]), "a command line with its quotes closed");

export const modelName = textThat((name) => /^(?!-)[^\s\p{Cc}]+$/u.test(name), "a model's name");

export const modelList: Kind<string[]> = {
  schema: v.array(modelName.schema),
  expected: 'a list of models such as ["opus", "astra"]',
  isText: false,
};

export const ENTRY_NAME = /^[A-Za-z\d][\w-]*$/;

export function tableOfNamed(entry: Kind<string>): Kind<Record<string, string>> {
  return {
    schema: v.pipe(v.custom<object>(isTable), v.record(v.pipe(v.string(), v.regex(ENTRY_NAME)), entry.schema)),
    expected: `a table of names, each with ${entry.expected}`,
    isText: false,
    entry,
  };
}

export const chord: Kind<string> = {
  schema: v.pipe(v.string(), v.transform(normalChord), v.string()),
  expected: 'a chord such as "Alt+p", "Ctrl+Alt+x" or "F5", or "off"',
  isText: true,
};

const MODIFIERS = ["Ctrl", "Alt"];

/** A chord in the form `Ctrl+Alt+x`, or undefined where the text is none. */
function normalChord(text: string): string | undefined {
  const parts = text.split("+").map((part) => part.trim());
  const key = parts.pop() ?? "";
  const held = MODIFIERS.filter((modifier) => parts.some((part) => part.toLowerCase() === modifier.toLowerCase()));
  if (held.length !== parts.length) return undefined;
  if (held.length === 0 && key.toLowerCase() === "off") return "off";
  if (/^f([1-9]|1[0-2])$/i.test(key)) return [...held, key.toUpperCase()].join("+");
  // A bare letter could no longer be typed in any pane.
  if (held.length === 0 || !/^[a-z0-9]$/i.test(key)) return undefined;
  // A terminal sends the same byte for Ctrl+G as for Ctrl+g, but Alt+P is Alt and Shift.
  return [...held, held.includes("Ctrl") ? key.toLowerCase() : key].join("+");
}
