import type { TomlError } from "smol-toml";
import { shellLine } from "../os/shell.ts";
import { isKeyName, type Key } from "./keys.ts";
import { nearestKey } from "./nearest.ts";
import { exampleLine, type KeyFile, placeOf, tableOf } from "./places.ts";
import { clip, isTable, tomlValue } from "./values.ts";

export interface Complaint {
  message: string;
  fix: string;
}

export function badValue(name: string, { kind }: Pick<Key, "kind">, value: unknown): Complaint {
  const isQuotedNumber = !kind.isText && typeof value === "string" && /^\d+$/.test(value);
  return {
    message: `${name} must be ${kind.expected}, not ${isTable(value) ? "a table" : clip(tomlValue(value))}`,
    fix: isQuotedNumber ? "remove the quotes" : `write it like ${exampleLine(name)}, or remove the line`,
  };
}

export function setLike(name: string, { kind, example }: Pick<Key, "kind" | "example">): string {
  const typed = kind.isText ? String(example) : tomlValue(example);
  return `set it like this: rimz config set ${name} ${shellLine([typed])}`;
}

export function notATable(name: string): Complaint {
  return {
    message: `${name} must be a table`,
    fix: `write [${placeOf(name).path.join(".")}] on a line of its own, with its keys below`,
  };
}

export function unknownKey(name: string): Complaint {
  if (/^(profiles|subagents\.profiles|agents\.(profiles|teams))(\.|$)/.test(name)) {
    return {
      message: `${clip(name)} belongs to a definition, and is no setting`,
      fix: "profiles and teams are written in agents.toml, or as Markdown files; `rimz agents validate` checks them",
    };
  }
  const meant = nearestKey(name);
  return {
    message: `unknown key ${clip(name)}${meant ? `; did you mean ${meant}?` : ""}`,
    fix: "`rimz config init --print` lists the keys",
  };
}

/** For a key that a file holds, but that is unknown or belongs in another file. */
export function strayKey(name: string, found: KeyFile): Complaint {
  const meant = nearestKey(name);
  const { message, fix } = unknownKey(name);
  if (!meant) return { message, fix: `remove it; ${fix}` };
  const { file, path } = placeOf(meant);
  const table = tableOf(meant);
  return {
    message: isKeyName(name) ? `${name} is not read from this file` : message,
    fix: `write it as ${path.at(-1)} ${table ? `under [${table}]` : "at the top"}${file === found ? "" : ` in ${file}.toml`}`,
  };
}

export function badSyntax(error: TomlError, text: string): Complaint {
  const [reason = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
  return { message: `not valid TOML: ${reason}`, fix: syntaxFix(reason, text.split("\n")[error.line - 1] ?? "") };
}

function syntaxFix(reason: string, line: string): string {
  if (reason.includes("redefine")) return "write each key and each [table] once";
  if (line.startsWith("```")) return "remove the ``` lines, which belong to Markdown";
  if (/[“”‘’]/.test(line)) return 'replace the curly quotes with straight ones (")';
  if (/\r./.test(line)) return "save the file with LF or CRLF line ends";
  if (/[^\S \t\r]|\p{Cf}/u.test(line)) return "retype that line: it holds an invisible character or an unusual space";
  return 'write each line as [table], key = 12 or key = "text in quotes", and start comments with #';
}
