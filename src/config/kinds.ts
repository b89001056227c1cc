import * as v from "valibot";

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
