import { clip, isTable, valueAt } from "../config/values.ts";
import { configError } from "./config-file.ts";
import { type Project, requireTrust } from "./project.ts";

/** They tie a pane to its room, and an agent to its identity. */
const RESERVED = /^(RIMZ_|TMUX$|TMUX_PANE$|ZELLIJ)/;

interface EnvTable {
  key: string[];
  values: unknown;
}

/**
 * The variables that a project gives a launch: its `[env]`, then those for this kind of agent. Where there are any
 * and the project is not trusted, it refuses: a launch without them is not the one that the project describes.
 */
export function projectEnv(project: Project, kind: string | undefined): Record<string, string> {
  const tables = [{ key: ["env"], values: project.data.env }, ...agentTables(project, kind)].filter(
    ({ values }) => values !== undefined && !(isTable(values) && Object.keys(values).length === 0),
  );
  if (tables.length > 0) requireTrust(project, "this launch's environment");
  return Object.fromEntries(tables.flatMap((table) => variablesOf(project, table)));
}

/** TOML cannot have both `[[agents]]` and `[agents.teams]`, so a config with teams writes `[agents.KIND.env]`. */
function agentTables(project: Project, kind: string | undefined): EnvTable[] {
  const { agents } = project.data;
  if (kind === undefined) return [];
  if (!Array.isArray(agents)) return [{ key: ["agents", kind, "env"], values: valueAt(agents, [kind, "env"]) }];
  return agents.flatMap((entry: unknown) => {
    if (!isTable(entry) || typeof entry.name !== "string") {
      throw configError(project, ["agents"], "an [[agents]] entry has no name", `add a line such as name = "${kind}"`);
    }
    if (entry.teams !== undefined) {
      const fix = "write each [[agents]] entry as [agents.KIND.env] instead";
      throw configError(project, ["agents", "teams"], "[agents.teams] cannot stand beside [[agents]]", fix);
    }
    return entry.name === kind ? [{ key: ["agents", "env"], values: entry.env }] : [];
  });
}

function variablesOf(project: Project, { key, values }: EnvTable): [string, string][] {
  if (!isTable(values)) throw configError(project, key, "env must be a table", 'write env = { NAME = "value" }');
  return Object.entries(values).map(([name, value]) => {
    const refusal = (problem: string, fix: string) =>
      configError(project, [...key, name], `the variable ${clip(JSON.stringify(name))} ${problem}`, fix);
    if (!/^[A-Za-z_]\w*$/.test(name)) throw refusal("has an invalid name", "use letters, digits and _, no digit first");
    if (RESERVED.test(name)) throw refusal("belongs to the room", "remove it");
    if (typeof value !== "string") throw refusal("must be text", "put its value in quotes");
    if (value.includes("\0")) throw refusal("holds a NUL character", "remove that character");
    return [name, value];
  });
}
