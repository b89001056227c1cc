import { TomlError } from "smol-toml";
import { badSyntax } from "../config/complaints.ts";
import { lineOf, outline } from "../config/outline.ts";
import { describeProblem } from "../config/problem.ts";
import { readSettings } from "../config/read.ts";
import { isTable, parseToml, type Table } from "../config/values.ts";
import { UserError } from "../os/errors.ts";
import { leavesProject, plainText } from "./prompt-files.ts";

/** Bounds how deep a stranger's file makes us go, and how much a diff of it prints. */
const LONGEST_KEY = 256;

export interface ConfigFile {
  path: string;
  /** With LF line ends and no byte-order mark. */
  text: string;
  data: Table;
}

/** A failure that names the file, and the line that writes the key. */
export function configError(
  { path, text }: Pick<ConfigFile, "path" | "text">,
  key: readonly string[],
  message: string,
  fix: string,
): UserError {
  return errorAt(path, key.length > 0 ? lineOf(outline(text), key) : undefined, { message, fix });
}

export function readConfigFile(path: string, root: string): ConfigFile | undefined {
  if (leavesProject(path, root)) {
    const fix = "put the file itself there, in a real .rimz directory, or remove the link";
    throw errorAt(path, undefined, { message: "a link leads out of the project, so it is not read", fix });
  }
  const text = readConfigText(path);
  if (text === undefined) return undefined;
  try {
    const file = { path, text, data: parseToml(text) };
    const [long] = Object.entries(file.data).find(([key, value]) => overflows(value, key.length)) ?? [];
    if (long === undefined) return file;
    throw configError(file, [long], `a key's full name is longer than ${LONGEST_KEY} characters`, "shorten it");
  } catch (error) {
    throw error instanceof TomlError ? errorAt(path, error.line, badSyntax(error, text)) : error;
  }
}

function readConfigText(path: string): string | undefined {
  try {
    const text = readSettings(path);
    return text === undefined ? undefined : plainText(text);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // `rimz config init` writes the machine's files, never a project's.
    const fix = error.fix.includes("config init") ? "shorten it, and move long prompts into files" : error.fix;
    throw errorAt(path, undefined, { message: error.message, fix });
  }
}

function overflows(value: unknown, length: number): boolean {
  if (length > LONGEST_KEY) return true;
  if (!isTable(value) && !Array.isArray(value)) return false;
  return Object.entries(value).some(([key, item]) => overflows(item, length + 1 + key.length));
}

function errorAt(file: string, line: number | undefined, complaint: { message: string; fix: string }): UserError {
  const message = describeProblem({ severity: "error", file, line, ...complaint });
  return new UserError("failed", message, { fix: complaint.fix });
}
