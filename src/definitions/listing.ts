import { join } from "node:path";
import { adapterFor } from "../adapters/registry.ts";
import { configFile } from "../config/files.ts";
import { nearMiss } from "../config/nearest.ts";
import { type ConfigProblem, describeProblem } from "../config/problem.ts";
import { listDirectory } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import type { Catalogue, Entry } from "./catalogue.ts";
import { type Namespace, SECTIONS, type Section } from "./declaration.ts";
import { agentsHome } from "./files.ts";
import { modelsInTwoTiers } from "./models.ts";
import type { LaunchSettings } from "./settings.ts";

/** One line of a list of profiles, in its JSON form. */
export interface ProfileRow {
  name: string;
  source: "profile" | "command";
  agent?: string;
  model?: string;
  effort?: string;
  description?: string;
  tier?: string;
  tier_fallback?: boolean;
  path?: string;
  /** Set for one that cannot be launched. */
  state?: "broken" | "untrusted";
  error?: string;
}

function row(entry: Entry<LaunchSettings>): ProfileRow {
  const known = { name: entry.name, source: "profile", path: entry.source } as const;
  if (entry.state !== "ready") return { ...known, state: entry.state, error: describeProblem(entry.problem) };
  const { kind, model, effort, description, tier, tierFallback } = entry.value;
  return { ...known, agent: kind, model, effort, description, tier, tier_fallback: tierFallback };
}

/** A namespace's profiles, and then the commands. A command hides a profile of its name. */
export function profileRows(catalogue: Catalogue, namespace: Namespace, env: Env): ProfileRow[] {
  const commands = catalogue.config["agents.commands"];
  const path = configFile("config", env);
  return [
    ...catalogue.profiles(namespace).flatMap((entry) => (Object.hasOwn(commands, entry.name) ? [] : row(entry))),
    ...Object.entries(commands).map(([name, line]) => ({ name, source: "command" as const, description: line, path })),
  ];
}

/** Every seat as the profile `TEAM.ROLE`. A team that cannot be launched has one entry, under its own name. */
function seatEntries(catalogue: Catalogue): Entry<LaunchSettings>[] {
  return catalogue
    .teams()
    .flatMap((team): Entry<LaunchSettings>[] =>
      team.state === "ready"
        ? team.value.seats.map(({ role, settings }) => ({ ...team, name: `${team.name}.${role}`, value: settings }))
        : [team],
    );
}

export function seatRows(catalogue: Catalogue): ProfileRow[] {
  return seatEntries(catalogue).map(row);
}

interface ValidRow {
  namespace: Section;
  name: string;
  kind: string | null;
  model: string | null;
  effort: string | null;
  source: string;
}

/** Resolves every definition, as a launch would. */
export function validate(catalogue: Catalogue, env: Env): { rows: ValidRow[]; problems: ConfigProblem[] } {
  const rows: ValidRow[] = [];
  const problems = [...catalogue.problems(), ...unreadFiles(env)];
  const add = (namespace: Section, name: string, source: string, settings?: LaunchSettings): void => {
    const { kind = null, model = null, effort = null, warnings = [] } = settings ?? {};
    rows.push({ namespace, name, kind, model, effort, source });
    const fix = "mend that, if the model should be a choice";
    for (const message of warnings) problems.push({ severity: "warning", file: source, line: undefined, message, fix });
    for (const tool of settings?.tools?.names ?? []) {
      const meant = nearMiss(tool, adapterFor(kind ?? "")?.shaping.tools ?? []);
      const [message, fix] = [`${tool} is no tool that ${kind} comes with`, `did you mean ${meant}?`];
      if (meant) problems.push({ severity: "warning", file: source, line: undefined, message, fix });
    }
  };
  for (const namespace of ["agents", "subagents"] as const) {
    for (const entry of catalogue.profiles(namespace)) {
      if (entry.state === "ready") add(namespace, entry.name, entry.source, entry.value);
      else problems.push(entry.problem);
    }
  }
  for (const entry of catalogue.teams()) {
    if (entry.state !== "ready") {
      problems.push(entry.problem);
      continue;
    }
    add("teams", entry.name, entry.source);
    for (const { role, settings } of entry.value.seats) add("teams", `${entry.name}.${role}`, entry.source, settings);
  }
  for (const model of modelsInTwoTiers(catalogue.config)) {
    const [file, message] = [configFile("config", env), `${model} is in more than one tier`];
    problems.push({ severity: "error", file, line: undefined, message, fix: "keep it in one list under [tiers]" });
  }
  return { rows, problems: [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()] };
}

/** Files that look like definitions, and are not read as such. */
function unreadFiles(env: Env): ConfigProblem[] {
  const [message, fix] = ["only .md files are read here", "rename it to .md, with its keys between two `---` lines"];
  return SECTIONS.flatMap((section): ConfigProblem[] => {
    const directory = join(agentsHome(env), section);
    try {
      const names = listDirectory(directory).filter((name) => /^[^.].*\.(ya?ml|txt)$/i.test(name));
      return names.map((name) => ({ severity: "warning", file: join(directory, name), line: undefined, message, fix }));
    } catch {
      // The catalogue reports a directory that cannot be read.
      return [];
    }
  });
}
