import * as v from "valibot";
import { readDuration } from "../os/duration.ts";

/** The values that a key accepts. */
export interface Kind<Value> {
  schema: v.GenericSchema<unknown, Value>;
  /** Completes "it must be …". */
  expected: string;
  /** Whether `config set` takes the value as it is typed, rather than as TOML. */
  isText: boolean;
}

export function oneOf<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  const quoted = choices.map((choice) => `"${choice}"`);
  return {
    schema: v.picklist(choices),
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
