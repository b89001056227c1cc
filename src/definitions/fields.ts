import * as v from "valibot";
import { MODES } from "../adapters/launch.ts";
import type { Tools } from "../adapters/shaping.ts";
import { TIERS } from "../config/keys.ts";
import {
  compactionWindow,
  type Kind,
  modelName,
  oneOf,
  readThreshold,
  readWindow,
  readWords,
  threshold,
} from "../config/kinds.ts";
import { nearest } from "../config/nearest.ts";
import { clip, isTable } from "../config/values.ts";
import { DefinitionError, type Locate } from "./problem.ts";

interface Field<Value> extends Pick<Kind<Value>, "schema" | "expected"> {
  /** Valid after `:` in YAML and after `=` in TOML. */
  example: string;
}

type Fields = Record<string, Field<unknown>>;
export type Values<Declared extends Fields> = {
  [Key in keyof Declared]?: Declared[Key] extends Field<infer Value> ? Value : never;
};

function field<Value>(schema: Field<Value>["schema"], expected: string, example: string): Field<Value> {
  return { schema, expected, example };
}

function listOf<Item>(item: v.GenericSchema<unknown, Item>) {
  return v.pipe(
    v.nullable(v.array(item), []),
    v.transform((items) => items as Item[]),
  );
}

/** A list that may also be written as one text, with commas between its items. */
function looseListOf<Item>(item: v.GenericSchema<unknown, Item>) {
  const split = (value: unknown) => (typeof value === "string" ? value.trim().split(/\s*,\s*/) : value);
  return v.pipe(v.unknown(), v.transform(split), listOf(item));
}

const oneLine = v.pipe(v.string(), v.trim(), v.regex(/^[^\p{Cc}]+$/u));
const name = v.pipe(v.string(), v.regex(/^[\w-]+$/));
const written = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const stageName = v.pipe(v.string(), v.regex(/^(?!\s)[^\p{Cc}]{1,60}(?<!\s)$/u));

const text = (example: string) => field(oneLine, "one line of text", example);
const named = (example: string) => field(name, "a name of letters, digits, `-` and `_`", example);
const names = (example: string) => field(listOf(name), "a list of names", example);
const stages = field(
  looseListOf(stageName),
  "a list of stage names, without spaces around them",
  '["Plan", "Implement"]',
);
const promptFile = field(oneLine, "a path", '"prompts/base.md"');
const promptFiles = field(listOf(oneLine), "a list of paths", '["prompts/style.md"]');
const tables = (example: string) => field(listOf(v.unknown()), "a list", example);

const flag = field(
  v.pipe(
    v.union([v.boolean(), v.pipe(v.string(), v.regex(/^(on|off|yes|no)$/i))]),
    v.transform((value) => /^(true|on|yes)$/i.test(String(value))),
  ),
  "true or false",
  "true",
);

const words = v.pipe(v.string(), v.transform(readWords), v.array(v.string()));

/** YAML cuts `[Agent(Explore, Plan)]` at its comma, so the list is joined up and cut again. */
function readTools(items: string[]): Tools | undefined {
  const joined = items.join(",");
  const found = [...joined.matchAll(/\s*([\w-]+)(?:\(([^)]*)\))?\s*(?:,|$)/gy)];
  if (found.map(([whole]) => whole).join("") !== joined) return undefined;
  const types = found.filter(([, tool]) => tool === "Agent").map(([, , within]) => within?.match(/[^\s,]+/g));
  const names = [...new Set(found.map(([, tool]) => tool as string))];
  return types.length > 0 && types.every(Boolean) ? { names, children: types.flat() as string[] } : { names };
}

/** What a role may set over its profile. */
export const SETTINGS = {
  model: field(
    v.pipe(
      v.union([modelName.schema, v.pipe(v.array(modelName.schema), v.nonEmpty())]),
      v.transform((models) => [models].flat()),
    ),
    "a model, or a list of models",
    '"opus"',
  ),
  tier: { ...oneOf(...TIERS), example: '"senior"' },
  mode: { ...oneOf(...MODES), example: '"ask"' },
  effort: field(v.pipe(v.string(), v.regex(/^[a-z]+$/)), "a level in the agent's own words", '"high"'),
  fast: flag,
  budget: field(
    v.pipe(
      written,
      v.regex(/^\d+(\.\d+)?(\/day)?$/),
      v.check((dollars) => Number.parseFloat(dollars) > 0),
    ),
    "dollars for a session, or for a day",
    '"8/day"',
  ),
  "auto-compact": field(v.pipe(written, v.transform(readWindow), v.number()), compactionWindow.expected, '"300k"'),
  tools: field(
    v.pipe(looseListOf(v.string()), v.transform(readTools), v.custom<Tools>(Boolean)),
    "a list of tools",
    '["Bash", "Read", "Edit"]',
  ),
  subagents: names('["scout"]'),
  skills: names('["release"]'),
};

const IN_MARKDOWN = { traits: names('["terse"]') };
const IN_TOML = {
  args: field(words, "one string of arguments, with its quotes closed", '"--add-dir ../docs"'),
  "system-prompt-file": promptFile,
  "append-system-prompt-files": promptFiles,
};
const NAMED = { name: named('"debugger"') };
export const DESCRIBED = { description: text('"Finds the cause of a failing test"') };

const PROFILE = {
  ...DESCRIBED,
  ...SETTINGS,
  agent: named('"claude"'),
  isolation: { ...oneOf("host", "sandbox"), example: '"host"' },
  "empty-dir": flag,
};
export const PROFILE_FIELDS = { markdown: { ...PROFILE, ...NAMED, ...IN_MARKDOWN }, toml: { ...PROFILE, ...IN_TOML } };
export type ProfileValues = Values<typeof PROFILE_FIELDS.markdown & typeof PROFILE_FIELDS.toml>;

const TEAM = {
  ...DESCRIBED,
  leader: named('"planner"'),
  layout: text('"planner,coder+reviewer"'),
  stages,
  roles: tables("[…]"),
};
export const TEAM_FIELDS = {
  markdown: { ...TEAM, ...NAMED, ...IN_MARKDOWN },
  toml: {
    ...TEAM,
    "scratch-files": field(listOf(oneLine), "a list of gitignore patterns", '["/scratch.md"]'),
    "consensus-file": promptFile,
    "append-system-prompt-files": promptFiles,
  },
};
export type TeamValues = Values<typeof TEAM_FIELDS.markdown & typeof TEAM_FIELDS.toml>;

const ROLE = {
  ...SETTINGS,
  role: named('"coder"'),
  owns: stages,
  signals: field(v.pipe(v.array(v.unknown()), v.nonEmpty()), "a list of one or more signals", '["ci.failed"]'),
  "flip-compact": field(
    v.pipe(
      v.union([written, v.literal(false)]),
      v.transform((value) => (value === "0%" ? { percent: 0 } : readThreshold(value || "off"))),
      v.custom<NonNullable<ReturnType<typeof readThreshold>>>(Boolean),
    ),
    threshold.expected,
    '"180k"',
  ),
};
export const ROLE_FIELDS = {
  markdown: { ...ROLE, ...IN_MARKDOWN, agent: named('"coder"') },
  toml: { ...ROLE, ...IN_TOML, profile: named('"builder"') },
};
export type RoleValues = Values<typeof ROLE_FIELDS.markdown & typeof ROLE_FIELDS.toml>;

export const SIGNAL_FIELDS = {
  signal: field(
    v.pipe(v.string(), v.regex(/^[a-z][a-z\d_-]*\.([a-z][a-z\d_-]*|\*)$/)),
    "family.event or family.*, in lower case",
    '"ci.failed"',
  ),
  match: field(
    v.pipe(v.custom<object>(isTable), v.record(name, v.pipe(written, v.regex(/\S/)))),
    "fields with the text that each must have",
    "{ … }",
  ),
  prompt: field(v.pipe(v.string(), v.trim(), v.nonEmpty()), "text", '"Look at the log."'),
};

/** The values of a table's keys. An unknown key or a bad value is an error. */
export function readFields<Declared extends Fields>(fields: Declared, data: unknown, at: Locate): Values<Declared> {
  const known = Object.keys(fields);
  const allKeys = `the keys here are ${known.toSorted().join(", ")}`;
  if (!isTable(data)) throw new DefinitionError(at(), `expected keys and values, not ${shown(data)}`, allKeys);
  const entries = Object.entries(data).map(([key, value]) => {
    if (!known.includes(key)) {
      const meant = nearest(key.toLowerCase(), known);
      throw new DefinitionError(at(key), `unknown key ${clip(key)}`, meant ? `did you mean ${meant}?` : allKeys);
    }
    const { schema, expected, example } = fields[key] as Field<unknown>;
    const result = v.safeParse(schema, value);
    if (result.success) return [key, result.output];
    const fix = `give it a value like ${example}, or remove it`;
    throw new DefinitionError(at(key), `${key} must be ${expected}, not ${shown(value)}`, fix);
  });
  return Object.fromEntries(entries);
}

function shown(value: unknown): string {
  if (value === null) return "empty";
  return clip(JSON.stringify(value, (_, item) => (typeof item === "bigint" ? Number(item) : item)));
}
