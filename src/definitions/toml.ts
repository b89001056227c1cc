import { dirname, resolve } from "node:path";
import { TomlError } from "smol-toml";
import { badSyntax } from "../config/complaints.ts";
import { type Entry, lineOf, outline } from "../config/outline.ts";
import type { ConfigProblem } from "../config/problem.ts";
import { isTable, parseToml, type Table, valueAt } from "../config/values.ts";
import { UserError } from "../os/errors.ts";
import { type Env, userHome } from "../os/paths.ts";
import { type Project, promptText, readProject } from "../trust/project.ts";
import { brokenDeclaration, type Declaration, type Prompt, SECTIONS, type Section } from "./declaration.ts";
import { fileReader, readPlainText } from "./files.ts";
import { attempt, DefinitionError, type Locate } from "./problem.ts";

const TABLES: Record<Section, string[]> = {
  agents: ["profiles"],
  subagents: ["subagents", "profiles"],
  teams: ["agents", "teams"],
};

export interface Found {
  declarations: Declaration[];
  /** What is wrong with a file or a directory as a whole. */
  problems: ConfigProblem[];
}

interface TomlFile {
  path: string;
  text: string;
  data: Table;
}

/** A prompt file's text, or a failure that says which file. */
export function readPromptFile(path: string): Prompt {
  const text = readPlainText(path);
  if (text !== undefined) return { source: path, text: text.trim() };
  throw new DefinitionError({ file: path, line: undefined }, "no such file", "create it, or mend the path");
}

const readToml = fileReader((text, path): TomlFile => {
  try {
    return { path, text, data: parseToml(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const { message, fix } = badSyntax(error, text);
    throw new DefinitionError({ file: path, line: error.line }, message, fix);
  }
});

export function readAgentsToml(path: string, env: Env): Found {
  const file = attempt(() => readToml(path));
  if (!file) return { declarations: [], problems: [] };
  if (file instanceof DefinitionError) return salvaged(path, file);
  const found = declared(file, (name) =>
    readPromptFile(
      resolve(
        dirname(path),
        name.replace(/^~(?=\/)/, () => userHome(env)),
      ),
    ),
  );
  return { ...found, problems: [...found.problems, ...strayKeys(file)] };
}

export function readProjectToml(root: string, env: Env): Found & { project?: Project } {
  const path = resolve(root, ".rimz/config.toml");
  const project = attempt(() => inConfig(path, () => readProject(root, env)));
  if (project instanceof DefinitionError) return salvaged(path, project);
  const readPrompt = (name: string): Prompt => ({
    source: resolve(dirname(path), name),
    text: inConfig(path, () => promptText(project, name)).trim(),
  });
  return { ...declared(project, readPrompt), project };
}

/** Turns a complaint about a project's config into one about a definition. */
function inConfig<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [, line, message = error.message] = /^(?::(\d+))?: (.*)/s.exec(error.message.replace(path, "")) ?? [];
    throw new DefinitionError({ file: path, line: Number(line) || undefined }, message, error.fix);
  }
}

function declared({ path, text, data }: TomlFile, readPrompt: (name: string) => Prompt): Found {
  let entries: Entry[] | undefined;
  const locate: Locate = (...key) => {
    entries ??= outline(text);
    return { file: path, line: lineAt(entries, key) };
  };
  const found: Found = { declarations: [], problems: [] };
  for (const section of SECTIONS) {
    const above = TABLES[section];
    const table = valueAt(data, above) ?? {};
    if (!isTable(table)) {
      const fix = `start each definition with a line like [${above.join(".")}.NAME]`;
      found.problems.push(new DefinitionError(locate(...above), `${above.join(".")} must be a table`, fix).problem);
      continue;
    }
    for (const [name, data] of Object.entries(table)) {
      const at: Locate = (...key) => locate(...above, name, ...key);
      found.declarations.push({ section, name, source: path, read: () => ({ format: "toml", data, at, readPrompt }) });
    }
  }
  return found;
}

/** A number in the key counts `[[…]]` headers, or the items of an array that is written in one place. */
function lineAt(entries: readonly Entry[], key: readonly (string | number)[]): number | undefined {
  const split = key.findIndex((part) => typeof part === "number");
  const path = key.filter((part) => typeof part === "string");
  if (split < 0) return lineOf(entries, path) ?? (key.length > 1 ? lineAt(entries, key.slice(0, -1)) : undefined);
  const headers = entries.filter((entry) => !entry.table && Bun.deepEquals(entry.path, key.slice(0, split)));
  const [header, next] = headers.slice(Number(key[split]));
  if (!header) return lineAt(entries, key.slice(0, split));
  const own = entries.filter(({ line }) => line >= header.line && line < (next?.line ?? Infinity));
  return lineAt(own, path) ?? header.line;
}

/** The names in a file that cannot be parsed stay taken, so that nothing else is launched in their place. */
function salvaged(path: string, error: DefinitionError): Found {
  const text = attempt(() => readPlainText(path));
  const entries = typeof text === "string" ? text.split("\n").flatMap((line) => outline(line)) : [];
  const declarations = SECTIONS.flatMap((section) => {
    const above = TABLES[section];
    const names = entries.flatMap(({ path }) =>
      above.every((part, index) => path[index] === part) ? (path[above.length] ?? []) : [],
    );
    return [...new Set(names)].map((name) => brokenDeclaration(section, name, path, error));
  });
  return { declarations, problems: [error.problem] };
}

function strayKeys({ path, text, data }: TomlFile): ConfigProblem[] {
  const tables = Object.values(TABLES).map((parts) => parts.join("."));
  const keys = Object.entries(data).flatMap(([key, value]) =>
    isTable(value) && !tables.includes(key) ? Object.keys(value).map((below) => [key, below]) : [[key]],
  );
  const strays = keys.filter((key) => !tables.includes(key.join("."))).slice(0, 20);
  const entries = strays.length > 0 ? outline(text) : [];
  return strays.map((key) => ({
    severity: "warning",
    file: path,
    line: lineOf(entries, key),
    message: `${key.join(".")} is not read from this file`,
    fix: `it takes ${tables.map((table) => `[${table}.NAME]`).join(", ")}; settings belong in config.toml`,
  }));
}
