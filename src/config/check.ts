import { TomlError } from "smol-toml";
import * as v from "valibot";
import { badSyntax, badValue, type Complaint, notATable, strayKey } from "./complaints.ts";
import { type Config, DEFAULT_CONFIG, declarationOf, keysUnder, namedEntry } from "./keys.ts";
import { type Entry, lineOf, outline } from "./outline.ts";
import { type KeyFile, nameAt, placeOf } from "./places.ts";
import type { ConfigProblem } from "./problem.ts";
import { isTable, parseToml, type Table } from "./values.ts";

/** Bounds the work and the output for a file that is not ours at all. */
const MOST_UNKNOWN_KEYS = 20;
/** Deeper than any key, so that a table nested without end is one unknown key. */
const DEEPEST = 8;

interface Checked {
  values: Partial<Config>;
  problems: ConfigProblem[];
}

/** The valid values in the text of one file, and what is wrong with the rest. */
export function checkText(name: KeyFile, file: string, text: string): Checked {
  try {
    return checkDocument(name, file, text, parseToml(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { values: {}, problems: [{ severity: "error", file, line: error.line, ...badSyntax(error, text) }] };
  }
}

function checkDocument(name: KeyFile, file: string, text: string, document: Table): Checked {
  const values: Table = {};
  const problems: ConfigProblem[] = [];
  let entries: Entry[] | undefined;
  let unknown = 0;
  const report = (severity: ConfigProblem["severity"], path: string[], complaint: Complaint): void => {
    entries ??= outline(text);
    problems.push({ severity, file, line: lineOf(entries, path), ...complaint });
  };
  const keep = (key: string, value: unknown): void => {
    const { table, entry = "" } = namedEntry(key) ?? {};
    if (table) values[table] = Object.assign({}, DEFAULT_CONFIG[table], values[table], { [entry]: value });
    else values[key] = value;
  };
  for (const { path, key, value, verdict } of judge(name, document)) {
    const declared = declarationOf(key);
    if (verdict === "valid") keep(key, value);
    else if (verdict === "invalid") report("error", path, declared ? badValue(key, declared, value) : notATable(key));
    else if (++unknown <= MOST_UNKNOWN_KEYS) report("warning", path, strayKey(key, name));
  }

  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (unknown > MOST_UNKNOWN_KEYS) {
    const message = `further unknown keys: ${unknown - MOST_UNKNOWN_KEYS}`;
    problems.push({ severity: "warning", file, line: undefined, message, fix: "check that this file is for RimZ" });
  }
  return { values, problems };
}

export interface Judged {
  path: string[];
  key: string;
  value: unknown;
  verdict: "valid" | "invalid" | "unknown";
}

/** Each thing that a file sets. */
export function* judge(name: KeyFile, table: Table, above: string[] = []): Generator<Judged> {
  for (const [part, value] of Object.entries(table)) {
    const path = [...above, part];
    const key = nameAt(name, path);
    const belongs = placeOf(key).file === name;
    const declared = belongs ? declarationOf(key) : undefined;
    // Named entries are checked one by one, so that a bad one costs only itself.
    if (declared && !(declared.kind.entry && isTable(value))) {
      const { success, output } = v.safeParse(declared.kind.schema, value);
      yield { path, key, value: success ? output : value, verdict: success ? "valid" : "invalid" };
    } else if (isTable(value) && path.length < DEEPEST) yield* judge(name, value, path);
    else yield { path, key, value, verdict: belongs && keysUnder(key).length > 0 ? "invalid" : "unknown" };
  }
}
