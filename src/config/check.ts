import { parse, stringify, TomlError } from "smol-toml";
import * as v from "valibot";
import { type Config, isKeyName, KEYS, type KeyName, keysUnder } from "./keys.ts";
import { nearestKey } from "./nearest.ts";
import { type Entry, lineOf, outline } from "./outline.ts";
import { type KeyFile, nameAt, placeOf } from "./places.ts";
import type { ConfigProblem } from "./problem.ts";

export type Table = Record<string, unknown>;
type Complaint = Pick<ConfigProblem, "message" | "fix">;

/** Bounds the work and the output for a file that is not ours at all. */
const MOST_UNKNOWN_KEYS = 20;
const LONGEST_QUOTE = 60;

/** The valid values in one file's text, and what is wrong with the rest. */
export function checkText(
  name: KeyFile,
  file: string,
  text: string,
): { values: Partial<Config>; problems: ConfigProblem[] } {
  let document: Table;
  try {
    document = parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { values: {}, problems: [{ severity: "error", file, line: error.line, ...syntaxComplaint(error, text) }] };
  }

  const values: Table = {};
  const problems: ConfigProblem[] = [];
  let entries: Entry[] | undefined;
  let unknown = 0;
  const report = (severity: ConfigProblem["severity"], path: string[], complaint: Complaint): void => {
    entries ??= outline(text);
    problems.push({ severity, file, line: lineOf(entries, path), ...complaint });
  };
  for (const { path, value } of leaves(document)) {
    const key = nameAt(name, path);
    const belongs = placeOf(key).file === name;
    if (belongs && isKeyName(key)) {
      const result = v.safeParse(KEYS[key].kind.schema, value);
      if (result.success) values[key] = result.output;
      else
        report("error", path, {
          message: badValue(key, value),
          fix: `write it like ${exampleLine(key)}, or remove the line`,
        });
    } else if (belongs && keysUnder(key).length > 0) {
      if (isTable(value)) continue;
      report("error", path, {
        message: `${key} is a table, not a value`,
        fix: `replace it with [${path.join(".")}] and keys below that`,
      });
    } else if (++unknown <= MOST_UNKNOWN_KEYS) report("warning", path, strayKey(key, name));
  }
  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (unknown > MOST_UNKNOWN_KEYS) {
    const message = `further unknown keys: ${unknown - MOST_UNKNOWN_KEYS}`;
    problems.push({
      severity: "warning",
      file,
      line: undefined,
      message,
      fix: "check that this file is meant for RimZ",
    });
  }
  return { values, problems };

  function leaves(table: Table, above: string[] = []): { path: string[]; value: unknown }[] {
    return Object.entries(table).flatMap(([part, value]) => {
      const path = [...above, part];
      const descends = isTable(value) && !isKeyName(nameAt(name, path)) && path.length < DEEPEST;
      return descends ? leaves(value, path) : [{ path, value }];
    });
  }
}

/** Deeper than any key, so that a table nested without end is one unknown key. */
const DEEPEST = 8;

export function badValue(name: KeyName, value: unknown): string {
  return `${name} must be ${KEYS[name].kind.expected}, not ${isTable(value) ? "a table" : clip(tomlValue(value))}`;
}

/** A value as it is written after `=`. */
export function tomlValue(value: unknown): string {
  return stringify({ v: [value, 0] }).slice("v = [ ".length, -", 0 ]\n".length);
}

export function exampleLine(name: KeyName): string {
  return `${placeOf(name).path.at(-1)} = ${tomlValue(KEYS[name].example)}`;
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

function strayKey(key: string, found: KeyFile): Complaint {
  const meant = isKeyName(key) ? key : nearestKey(key);
  if (!meant)
    return { message: `unknown key ${clip(key)}`, fix: "remove it; `rimz config init --print` lists the keys" };
  const { file, path } = placeOf(meant);
  const place = `${path.length > 1 ? ` under [${path.slice(0, -1).join(".")}]` : ""}${file === found ? "" : ` in ${file}.toml`}`;
  return {
    message: meant === key ? `${key} is not read from this file` : `unknown key ${clip(key)}; did you mean ${meant}?`,
    fix: `write it as ${path.at(-1)}${place}`,
  };
}

function syntaxComplaint(error: TomlError, text: string): Complaint {
  const [reason = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
  const line = text.split("\n")[error.line - 1] ?? "";
  return { message: `not valid TOML: ${reason}`, fix: syntaxFix(reason, line) };
}

function syntaxFix(reason: string, line: string): string {
  if (reason.includes("redefine")) return "write each key and each [table] once";
  if (/[“”‘’]/.test(line)) return 'replace the curly quotes with straight ones (")';
  if (/[^\S \t\r]|\p{Cf}/u.test(line)) return "retype that line: it holds an invisible character or an unusual space";
  return 'write each line as [table], key = 12 or key = "text in quotes", and start comments with #';
}

function clip(text: string): string {
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}
