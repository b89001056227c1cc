import { basename, join } from "node:path";
import { errorCode } from "../os/errors.ts";
import { listDirectory } from "../os/files.ts";
import { fileReader } from "./files.ts";
import { type Markdown, parseMarkdown } from "./markdown.ts";
import { attempt, DefinitionError, type Locate, orThrow } from "./problem.ts";

export const SECTIONS = ["agents", "subagents", "teams"] as const;
export type Section = (typeof SECTIONS)[number];
export type Namespace = Exclude<Section, "teams">;

/** In place of a path, for what ships with RimZ. */
export const BUILT_IN = "built-in";

const NOT_DEFINITIONS = /^(\..*|(AGENTS|CLAUDE|README)\.md)$/;
const MOST_FILES = 1000;

/** A piece of a system prompt. */
export interface Prompt {
  /** The file that it comes from, or `built-in`. */
  source: string;
  text: string;
}

export type Content =
  ({ format: "markdown" } & Markdown) | { format: "toml"; data: unknown; at: Locate; readPrompt(name: string): Prompt };

/** A definition as it is written. It is parsed only when it is needed. */
export interface Declaration {
  section: Section;
  name: string;
  source: string;
  read(): Content;
}

export function markdownDeclaration(section: Section, stem: string, source: string, text: string): Declaration {
  let parsed: Markdown | DefinitionError | undefined;
  const file = source === BUILT_IN ? `${BUILT_IN} ${section}/${stem}.md` : source;
  const parse = () => (parsed ??= attempt(() => parseMarkdown(text, file)));
  let name = stem;
  // A broken file keeps the name that it claims, so that nothing else is launched in its place.
  const claim = /^\W{0,2}name\W{0,2}:[ \t"']*([\w-]*)/m.exec(text.split(/^\s*---/m, 2)[1] ?? "");
  if (claim) {
    const result = parse();
    const claimed = result instanceof DefinitionError ? claim[1] : result.data.name;
    if (typeof claimed === "string" && claimed) name = claimed;
  }
  return { section, name, source, read: () => ({ format: "markdown", ...orThrow(parse()) }) };
}

const readers = Object.fromEntries(
  SECTIONS.map((section) => [
    section,
    fileReader((text, path) => markdownDeclaration(section, basename(path, ".md"), path, text)),
  ]),
) as Record<Section, (path: string) => Declaration | undefined>;

export function brokenDeclaration(section: Section, name: string, source: string, error: DefinitionError): Declaration {
  return { section, name, source, read: () => orThrow<Content>(error) };
}

/** The Markdown definitions in one directory of a home. */
export function scanSection(home: string, section: Section): Declaration[] {
  const directory = join(home, section);
  const files = listed(directory).filter(
    (file) => file.endsWith(".md") && !NOT_DEFINITIONS.test(file) && `${section}/${file}` !== "teams/consensus.md",
  );
  if (files.length > MOST_FILES) {
    const message = `holds more than ${MOST_FILES} definitions`;
    throw new DefinitionError({ file: directory, line: undefined }, message, "move those that you do not use");
  }
  return files.sort().flatMap((file) => {
    const path = `${directory}/${file}`;
    const result = attempt(() => readers[section](path)) ?? [];
    return result instanceof DefinitionError ? brokenDeclaration(section, basename(file, ".md"), path, result) : result;
  });
}

function listed(directory: string): string[] {
  try {
    return listDirectory(directory);
  } catch (error) {
    const message = `cannot be read (${errorCode(error)})`;
    throw new DefinitionError({ file: directory, line: undefined }, message, "check its permissions");
  }
}
