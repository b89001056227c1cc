import { join } from "node:path";
import { adapterFor } from "../adapters/registry.ts";
import { configFile } from "../config/files.ts";
import type { ConfigProblem } from "../config/problem.ts";
import type { Env } from "../os/paths.ts";
import { BUILT_IN_DECLARATIONS } from "./bundles.ts";
import {
  brokenDeclaration,
  type Declaration,
  type Prompt,
  SECTIONS,
  type Section,
  scanSection,
} from "./declaration.ts";
import { DESCRIBED, readFields } from "./fields.ts";
import { agentsHome, readPlainText } from "./files.ts";
import { nameProblem } from "./names.ts";
import { attempt, DefinitionError, type Location } from "./problem.ts";
import { type Found, readAgentsToml } from "./toml.ts";

/** Definitions that may refer to one another: the machine's, or one project's. */
export class Library {
  readonly problems: ConfigProblem[];
  private readonly named = new Map<string, Declaration>();
  private readonly bases = new Map<string, Declaration>();

  /** A project has no `home`, and so no traits or kind bases. */
  constructor(
    { declarations, problems }: Found,
    readonly home?: string,
    fallbacks: readonly Declaration[] = [],
  ) {
    this.problems = [...problems];
    for (const [name, rivals] of Map.groupBy(declarations, ({ name }) => name)) {
      for (const declaration of rivals) this.admit(name, declaration, rivals);
    }
    for (const fallback of fallbacks) if (!this.get(fallback.section, fallback.name)) this.put(fallback);
  }

  get(section: Section, name: string): Declaration | undefined {
    return this.named.get(`${section}/${name}`);
  }

  all(section: Section): Declaration[] {
    return [...this.named.values()].filter((declaration) => declaration.section === section);
  }

  get kindsWithBase(): string[] {
    return [...this.bases.keys()];
  }

  /** The prompt that replaces the vendor's, for Markdown profiles of a kind. */
  base(kind: string): Prompt | undefined {
    const declaration = this.bases.get(kind);
    const content = declaration?.read();
    if (!declaration || content?.format !== "markdown") return undefined;
    readFields(DESCRIBED, content.data, content.at);
    if (content.body) return { source: declaration.source, text: content.body };
    throw new DefinitionError(
      content.at(),
      "a kind base has no text",
      "write the prompt below the header, or remove the file",
    );
  }

  trait(name: string): string {
    const file = join(this.home ?? "", "traits", `${name}.md`);
    const text = readPlainText(file);
    if (text !== undefined) return text.trim();
    throw new DefinitionError({ file, line: undefined }, "no such file", "write the trait there, or stop naming it");
  }

  private put(declaration: Declaration): void {
    this.named.set(`${declaration.section}/${declaration.name}`, declaration);
  }

  private admit(name: string, declaration: Declaration, rivals: Declaration[]): void {
    const { section, source } = declaration;
    if (adapterFor(name) && source === join(this.home ?? "", "agents", `${name}.md`)) {
      this.bases.set(name, declaration);
      return;
    }
    const bad = nameProblem(name);
    const rival = rivals.find((other) => other !== declaration);
    if (bad) this.problems.push(new DefinitionError(whereNamed(declaration), bad.message, bad.fix).problem);
    else if (!rival) this.put(declaration);
    else {
      const { file, line } = whereNamed(rival);
      const message = `${name} is defined twice: also in ${file}${line ? `:${line}` : ""}`;
      const error = new DefinitionError(whereNamed(declaration), message, "rename or remove one of the two");
      this.put(brokenDeclaration(section, name, source, error));
    }
  }
}

function whereNamed({ read, source }: Declaration): Location {
  const content = attempt(read);
  return content instanceof DefinitionError ? { file: source, line: undefined } : content.at("name");
}

/** The user's own definitions, and the built-in ones whose names those leave free. */
export function machineLibrary(env: Env): Library {
  const home = agentsHome(env);
  const found = readAgentsToml(configFile("agents", env), env);
  for (const section of SECTIONS) {
    const scanned = attempt(() => scanSection(home, section));
    if (!(scanned instanceof DefinitionError)) {
      found.declarations.push(...scanned);
      continue;
    }
    found.problems.push(scanned.problem);
    // The user's own may be in there, so no built-in one stands in.
    const unknown = BUILT_IN_DECLARATIONS.filter((builtIn) => builtIn.section === section);
    found.declarations.push(
      ...unknown.map(({ name }) => brokenDeclaration(section, name, scanned.problem.file, scanned)),
    );
  }
  // A built-in team would take `rimz agents NAME` away from the user's profile.
  const isFree = ({ section, name }: Declaration): boolean =>
    section !== "teams" || !found.declarations.some((own) => own.section === "agents" && own.name === name);
  return new Library(found, home, BUILT_IN_DECLARATIONS.filter(isFree));
}
