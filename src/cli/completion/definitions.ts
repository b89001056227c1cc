import { MODES } from "../../adapters/launch.ts";
import { adapters } from "../../adapters/registry.ts";
import { loadConfig } from "../../config/load.ts";
import { SHIPPED } from "../../definitions/bundles.ts";
import type { Namespace, Section } from "../../definitions/declaration.ts";
import { Library, machineLibrary } from "../../definitions/library.ts";
import { readProjectToml } from "../../definitions/toml.ts";
import type { Candidate } from "./shells.ts";
import type { Asker } from "./sources.ts";
import { workspaceOf } from "./workspace.ts";

const AGENTS = adapters.filter(({ installHint }) => installHint);

export function kinds(): Candidate[] {
  return AGENTS.map(({ kind, name }) => ({ value: kind, help: name }));
}

export function profiles(asker: Asker, namespace: Namespace): Candidate[] {
  return [...defined(asker, namespace), ...kinds(), ...modes(asker.typed)];
}

export function teams(asker: Asker): Candidate[] {
  return defined(asker, "teams");
}

export function bundles(): Candidate[] {
  return Object.keys(SHIPPED.teams).map((value) => ({ value }));
}

/** The last cell of a layout. A team can only stand alone. */
export async function cells(asker: Asker): Promise<Candidate[]> {
  const [before = ""] = /^.*[,+/]/.exec(asker.typed) ?? [];
  const cell = asker.typed.slice(before.length);
  const { config } = loadConfig(asker.env);
  const candidates: Candidate[] = [
    ...Object.entries(config["agents.commands"]).map(([value, help]) => ({ value, help })),
    ...(before ? defined(asker, "agents") : defined(asker, "agents", "teams")),
    ...kinds(),
    ...modes(cell),
    { value: "term", help: "a shell" },
  ];
  const [, team] = /^([\w-]+)\./.exec(cell) ?? [];
  if (team) {
    const { Catalogue } = await import("../../definitions/catalogue.ts");
    const { seats = [] } = new Catalogue(asker.env, workspaceOf(asker).root, config).team(team) ?? {};
    candidates.push(...seats.map(({ role }) => ({ value: `${team}.${role}` })));
  }
  return candidates.map(({ value, help }) => ({ value: before + value, help }));
}

/** `claude-plan` and the like, once the dash is typed. */
function modes(typed: string): Candidate[] {
  return AGENTS.filter(({ kind }) => typed.startsWith(`${kind}-`)).flatMap(({ kind, launch }) =>
    MODES.filter((mode) => launch.modes[mode]).map((mode) => ({ value: `${kind}-${mode}` })),
  );
}

/** By their files' names alone. A project's are left out until it is trusted, since none would launch. */
function defined(asker: Asker, ...sections: Section[]): Candidate[] {
  const { project, ...found } = readProjectToml(workspaceOf(asker).root, asker.env);
  const libraries = [machineLibrary(asker.env), ...(project?.state === "trusted" ? [new Library(found)] : [])];
  return sections.flatMap((section) =>
    libraries
      .flatMap((library) => library.all(section))
      .map(({ name }) => ({ value: name, help: section === "teams" ? "team" : "profile" })),
  );
}
