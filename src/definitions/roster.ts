import { adapterFor } from "../adapters/registry.ts";
import { UserError } from "../os/errors.ts";
import type { Content } from "./declaration.ts";
import { ROLE_FIELDS, type RoleValues, readFields, SIGNAL_FIELDS, TEAM_FIELDS, type TeamValues } from "./fields.ts";
import { type Cell, MAX_CELLS, parseLayout } from "./layout.ts";
import { lineCount, type Markdown } from "./markdown.ts";
import { DONE, handleProblem, isCommonHandle } from "./names.ts";
import { DefinitionError, type Locate } from "./problem.ts";

const LAYOUT_FIX = `join up to ${MAX_CELLS} roles and programs with \`,\` for columns and \`+\` for rows, and no \`:role\``;

export interface Signal {
  signal: string;
  match: Record<string, string>;
  prompt: string | undefined;
}

export interface Role {
  name: string;
  profile: string;
  owns: string[];
  signals: Signal[];
  values: RoleValues;
  at: Locate;
}

/** A team's own file, checked without a look at any profile. */
export interface Roster {
  values: TeamValues;
  roles: Role[];
  leader: string | undefined;
  layout: string;
  stages: string[];
}

export function readRoster(content: Content): Roster {
  const { at, format } = content;
  const values: TeamValues = readFields(TEAM_FIELDS[format], content.data, at);
  const roles = (values.roles ?? []).map((data, index) =>
    readRole(format, data, (...key) => at("roles", index, ...key)),
  );
  const names = roles.map(({ name }) => name);
  const repeated = roles.find(({ name }, index) => names.findIndex((it) => sameWord(it, name)) !== index);
  if (repeated) {
    throw new DefinitionError(repeated.at("role"), `the role ${repeated.name} is there twice`, "name each with `role`");
  }
  if (roles.length === 0 && !values.layout)
    throw new DefinitionError(at("roles"), "the team has no roles", "add `roles`");
  const { leader = names[0], layout = names.join(","), stages = [] } = values;
  if (leader !== undefined && !names.includes(leader)) {
    throw new DefinitionError(at("leader"), `the leader ${leader} is not a role`, `choose from ${names.join(", ")}`);
  }
  const roster = { values, roles, leader, layout, stages };
  checkLayout(roster, at);
  checkStages(roster, at);
  if (content.format === "markdown" && (roles.length > 0 || stages.length > 0)) checkPipeline(roster, content);
  return roster;
}

const sameWord = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

function readRole(format: Content["format"], data: unknown, at: Locate): Role {
  const values: RoleValues = readFields(ROLE_FIELDS[format], data, at);
  const key = format === "markdown" ? "agent" : "profile";
  const profile = values[key];
  if (profile === undefined) throw new DefinitionError(at(), "the role has no profile", `name one with \`${key}\``);
  if (adapterFor(profile)) {
    const fix = `define a profile whose \`agent\` is ${profile}, and name that`;
    throw new DefinitionError(at(key), `${profile} is a kind, and a role needs a profile`, fix);
  }
  const name = values.role ?? profile;
  const problem = handleProblem(name, "role");
  if (problem) throw new DefinitionError(at("role"), problem.message, problem.fix);
  const signals = (values.signals ?? []).map((it, index) => readSignal(it, (...key) => at("signals", index, ...key)));
  return { name, profile, owns: values.owns ?? [], signals, values, at };
}

function readSignal(data: unknown, at: Locate): Signal {
  const {
    signal,
    match = {},
    prompt,
  } = readFields(SIGNAL_FIELDS, typeof data === "string" ? { signal: data } : data, at);
  if (!signal) throw new DefinitionError(at(), "which signal?", "add `signal`, such as ci.failed");
  if (signal.startsWith("agent.") && [match.handle, match.session].every((value = "*") => value === "*")) {
    throw new DefinitionError(at(), `${signal} would fire for every agent`, "`match` one `handle` or `session`");
  }
  return { signal, match, prompt };
}

function checkLayout({ layout, roles }: Roster, at: Locate): void {
  const refuse = (message: string, fix: string) => new DefinitionError(at("layout"), message, fix);
  let cells: Cell[];
  try {
    cells = parseLayout(layout).flat();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw refuse(error.message, LAYOUT_FIX);
  }
  const odd = cells.find(({ role }) => role !== undefined);
  if (odd) throw refuse(`'${odd.word}:${odd.role}' is not a cell of a team's layout`, LAYOUT_FIX);
  for (const { name } of roles) {
    const count = cells.filter(({ word }) => word === name).length;
    if (count !== 1) throw refuse(`the layout ${count ? "repeats" : "leaves out"} ${name}`, "place each role once");
  }
}

function checkStages({ stages, roles }: Roster, at: Locate): void {
  const done = "Done always comes last, and is neither declared nor owned";
  for (const [index, stage] of stages.entries()) {
    if (stage === DONE) throw new DefinitionError(at("stages", index), done, "remove it");
    if (stages.indexOf(stage) !== index) {
      throw new DefinitionError(at("stages", index), `the stage ${stage} is there twice`, "remove one");
    }
  }
  for (const role of roles) {
    for (const [index, stage] of role.owns.entries()) {
      const refuse = (message: string, fix: string) => new DefinitionError(role.at("owns", index), message, fix);
      const first = roles.find(({ owns }) => owns.includes(stage));
      if (stage === DONE) throw refuse(done, "remove it");
      if (stages.length > 0 && !stages.includes(stage)) {
        throw refuse(`${stage} is not a stage`, `add it to \`stages\`, or choose from ${stages.join(", ")}`);
      }
      if (first !== role) throw refuse(`${first?.name} owns ${stage} too`, "give each stage one owner");
    }
  }
}

/** A Markdown team is a whole pipeline, where a TOML one may be no more than a layout. */
function checkPipeline({ values, roles, stages }: Roster, { at, body, bodyLine }: Markdown): void {
  if (!values.leader) throw new DefinitionError(at(), "the team has no leader", "name a role with `leader`");
  if (stages.length === 0) throw new DefinitionError(at("stages"), "the team has no stages", "list them in `stages`");
  const unowned = stages.find((stage) => !roles.some(({ owns }) => owns.includes(stage)));
  if (unowned) throw new DefinitionError(at("stages"), `nobody owns ${unowned}`, "add it to a role's `owns`");
  const both = roles.find(({ owns }) => owns.includes("Implement") && owns.includes("Review"));
  if (both) {
    throw new DefinitionError(both.at("owns"), `${both.name} would review its own work`, "give Review to another role");
  }
  if (!body) throw new DefinitionError(at(), "the team has no pipeline", "say below the header what each stage does");
  // Code is blanked to its own length, so that lines are still counted right.
  const prose = body.replace(/```[\s\S]*?```|`[^`\n]*`/g, (code) => " ".repeat(code.length));
  // Neither a mail address nor a package such as @types/node is a handle.
  for (const { 1: word = "", index } of prose.matchAll(/(?<![\w@./])@([A-Za-z][\w-]*)(?![\w-]*\/\w)/g)) {
    if (isCommonHandle(word.toLowerCase()) || roles.some(({ name }) => sameWord(name, word))) continue;
    const where = { file: at().file, line: bodyLine + lineCount(body.slice(0, index)) };
    const fix = `its roles are ${roles.map(({ name }) => `@${name}`).join(", ")}`;
    throw new DefinitionError(where, `@${word} is not in the team`, fix);
  }
}
