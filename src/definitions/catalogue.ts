import { split } from "shlex";
import { MODES, type Mode } from "../adapters/launch.ts";
import { adapterFor } from "../adapters/registry.ts";
import type { Config } from "../config/keys.ts";
import type { ConfigProblem } from "../config/problem.ts";
import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import { type Project, requireTrust } from "../trust/project.ts";
import type { Declaration, Namespace, Section } from "./declaration.ts";
import { Library, machineLibrary } from "./library.ts";
import { overridden } from "./overrides.ts";
import { attempt, DefinitionError, dependOn } from "./problem.ts";
import { kindNames, type Recipe, readProfile } from "./recipe.ts";
import { type LaunchSettings, type Order, type Overrides, type Surroundings, settle } from "./settings.ts";
import { readTeam, type Team } from "./team.ts";
import { readProjectToml } from "./toml.ts";

export type Cell = { type: "agent"; settings: LaunchSettings } | { type: "command"; argv: string[] };

/** A definition in a listing. `source` is a path, or `built-in`. */
export type Entry<Value> = { name: string; source: string } & (
  | { state: "ready"; value: Value }
  | { state: "broken" | "untrusted"; problem: ConfigProblem }
);

interface Located {
  declaration: Declaration;
  around: Surroundings;
}

/**
 * What can be launched in one project. Make one for each command: it looks at the files afresh, but parses only those
 * that have changed. Selecting a broken or untrusted definition throws; listing it does not.
 */
export class Catalogue {
  private readonly machine: Surroundings;
  private readonly local: Surroundings;
  private readonly project: Project | undefined;

  /** `env` is the caller's, and `root` the room's. */
  constructor(
    env: Env,
    root: string,
    readonly config: Config,
  ) {
    const installed = new Map<string, boolean>();
    const isInstalled = (kind: string): boolean =>
      installed.getOrInsertComputed(kind, () => findProgram(adapterFor(kind)?.command[0] ?? "", env) !== undefined);
    const { project, ...found } = readProjectToml(root, env);
    this.project = project;
    this.machine = { env, config, isInstalled, library: machineLibrary(env) };
    this.local = { ...this.machine, library: new Library(found) };
  }

  /** A command, a profile, `TEAM.ROLE`, a kind or `KIND-MODE`, in that order. Any other word is not ours. */
  cell(word: string, overrides: Overrides = {}, namespace: Namespace = "agents"): Cell | undefined {
    const commands = this.config["agents.commands"];
    if (Object.hasOwn(commands, word)) return { type: "command", argv: split(commands[word] as string) };
    const profile = this.select(namespace, word);
    const settings = profile
      ? this.profileSettings(profile, overrides)
      : ((namespace === "agents" ? this.seat(word, overrides) : undefined) ??
        this.bareKind(word, overrides, namespace));
    return settings && { type: "agent", settings };
  }

  /** The overrides apply to every seat. */
  team(name: string, overrides: Overrides = {}): Team | undefined {
    const located = this.select("teams", name);
    return located && this.teamOf(located, overrides);
  }

  profiles(namespace: Namespace): Entry<LaunchSettings>[] {
    return this.list(namespace, (located) => this.profileSettings(located, {}));
  }

  teams(): Entry<Team>[] {
    return this.list("teams", (located) => this.teamOf(located, {}));
  }

  /** What is wrong outside any one definition: with a whole file, a name or a kind base. */
  problems(): ConfigProblem[] {
    const { library } = this.machine;
    const bases = library.kindsWithBase.map((kind) => attempt(() => library.base(kind)));
    const broken = bases.flatMap((base) => (base instanceof DefinitionError ? base.problem : []));
    return [...library.problems, ...broken, ...this.local.library.problems];
  }

  private locate(section: Section, name: string): Located | undefined {
    // `rimz agents NAME` looks for a team first, and the project's profile has to win.
    const isHidden = section === "teams" && this.project?.state === "trusted" && this.local.library.get("agents", name);
    const around = isHidden || this.local.library.get(section, name) ? this.local : this.machine;
    const declaration = around.library.get(section, name);
    return declaration && { declaration, around };
  }

  private select(section: Section, name: string): Located | undefined {
    const located = this.locate(section, name);
    if (located?.around === this.local && this.project) requireTrust(this.project, name);
    return located;
  }

  private list<Value>(section: Section, resolve: (located: Located) => Value): Entry<Value>[] {
    const names = [this.local, this.machine].flatMap(({ library }) => library.all(section).map(({ name }) => name));
    const inForce = [...new Set(names)].sort().flatMap((name) => this.locate(section, name) ?? []);
    return inForce.map((located): Entry<Value> => {
      const { name, source } = located.declaration;
      const value = attempt(() => resolve(located));
      if (value instanceof DefinitionError) return { name, source, state: "broken", problem: value.problem };
      if (located.around === this.machine || this.project?.state === "trusted")
        return { name, source, state: "ready", value };
      const message = this.project?.state === "stale" ? "has changed since you trusted it" : "is not trusted";
      const fix = "review it with `rimz trust`, then run `rimz trust grant`";
      return {
        name,
        source,
        state: "untrusted",
        problem: { severity: "warning", file: source, line: undefined, message, fix },
      };
    });
  }

  private profileSettings({ declaration, around }: Located, overrides: Overrides): LaunchSettings {
    const { description, at, ...recipe } = readProfile(around, declaration);
    const settings = this.settled(around, { ...recipe, where: at }, overrides, declaration.section as Namespace);
    return { ...settings, profile: declaration.name, description };
  }

  private teamOf({ declaration, around }: Located, overrides: Overrides): Team {
    return readTeam(around, declaration, (order) => this.settled(around, order, overrides, "agents"));
  }

  private seat(word: string, overrides: Overrides): LaunchSettings | undefined {
    const [, name, role] = /^([\w-]+)\.([\w-]+)$/.exec(word) ?? [];
    const located = name === undefined ? undefined : this.select("teams", name);
    if (!located) return undefined;
    const { declaration, around } = located;
    // The other seats must be sound, but need not suit this one's overrides.
    const { seats } = readTeam(around, declaration, (order, seated) =>
      this.settled(around, order, seated === role ? overrides : {}, "agents"),
    );
    const seat = seats.find((candidate) => candidate.role === role);
    if (seat) return seat.settings;
    throw new UserError("failed", `the team ${name} has no role ${role}`, {
      fix:
        seats.length > 0
          ? `its roles: ${seats.map((it) => it.role).join(", ")}`
          : `launch it whole: rimz agents ${name}`,
    });
  }

  private bareKind(word: string, overrides: Overrides, namespace: Namespace): LaunchSettings | undefined {
    const [, kind = word.toLowerCase(), mode] =
      new RegExp(`^(.+)-(${MODES.join("|")})$`).exec(word.toLowerCase()) ?? [];
    if (!adapterFor(kind)) return undefined;
    const order: Order = { kind, pinned: kind, values: { mode: mode as Mode | undefined }, places: {}, fragments: [] };
    return this.settled(this.machine, order, overrides, namespace);
  }

  private settled(around: Surroundings, order: Order, overrides: Overrides, namespace: Namespace): LaunchSettings {
    // Reading a child's file does not show that some agent can run it.
    for (const name of order.values.subagents ?? []) {
      const [declaration, where] = [around.library.get("subagents", name), order.places.subagents];
      if (declaration && where) dependOn(name, where, () => this.profileSettings({ declaration, around }, {}));
    }
    const engine = overrides.agent === undefined ? undefined : this.engine(overrides.agent, namespace);
    return settle(around, overridden(order, overrides, engine, this.config));
  }

  private engine(word: string, namespace: Namespace): Recipe {
    if (adapterFor(word)) return { kind: word, values: {}, places: {}, fragments: [] };
    const located = this.select(namespace, word);
    if (located) return readProfile(located.around, located.declaration);
    throw new UserError("failed", `--agent takes a kind or a profile, and ${word} is neither`, {
      fix: `use ${kindNames().join(", ")}, or a name from \`rimz ${namespace} profiles\``,
    });
  }
}
