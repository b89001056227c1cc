import * as v from "valibot";
import type { Adapter } from "../adapters/adapter.ts";
import { MODES, type Mode } from "../adapters/launch.ts";
import { adapterFor } from "../adapters/registry.ts";
import type { Tools } from "../adapters/shaping.ts";
import { TIERS, type Tier } from "../config/keys.ts";
import { readWindow } from "../config/kinds.ts";
import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import type { Prompt } from "./declaration.ts";
import { type Engine, engines } from "./models.ts";
import { DefinitionError, type Location } from "./problem.ts";
import { kindNames, type Recipe, type Scope } from "./recipe.ts";
import { skillProblem } from "./skills.ts";

/** An appended prompt shares one argument with the briefing, and Linux limits that to 128 KiB. */
const MOST_APPENDED_BYTES = 100_000;

const text = v.optional(v.string());

/** What a command line sets over a definition. Saved with an agent, it is replayed over the definition as it is then. */
export const Overrides = v.object({
  /** A profile or a kind, whose engine is taken. */
  agent: text,
  model: text,
  tier: v.optional(v.picklist(TIERS)),
  effort: text,
  mode: v.optional(v.picklist(MODES)),
  fast: v.optional(v.boolean()),
  isolation: v.optional(v.picklist(["host", "sandbox"])),
  budget: text,
  /** Absolute paths. */
  systemPromptFile: text,
  appendSystemPromptFiles: v.optional(v.array(v.string())),
  /** The kind that holds the conversation being resumed. Nothing else is chosen. */
  resuming: text,
});
export type Overrides = v.InferOutput<typeof Overrides>;

/** All that a definition decides about one agent, as plain data. */
export interface LaunchSettings {
  kind: string;
  /** `TEAM.ROLE` for a seat. Absent for a bare kind. */
  profile?: string;
  description?: string;
  team?: string;
  role?: string;
  /** In the agent's own words, with aliases resolved. */
  model?: string;
  tier?: Tier;
  tierFallback?: boolean;
  mode?: Mode;
  effort?: string;
  fast?: boolean;
  isolation: "host" | "sandbox";
  /** Dollars: `8` or `8/day`. */
  budget?: string;
  autoCompact?: number;
  emptyDir?: boolean;
  tools?: Tools;
  /** Set for the members of a team who leave the user to their leader. */
  silent?: boolean;
  /** The children that it may launch. Absent, any. */
  subagents?: string[];
  skills?: string[];
  args: string[];
  /** `base` replaces the vendor's prompt. The profile's `own` fragments and then the `team`'s follow either. */
  prompts: { base?: Prompt; own: Prompt[]; team: Prompt[] };
  /** Why better engines were passed over. */
  warnings: string[];
}

export interface Surroundings extends Scope {
  env: Env;
  isInstalled(kind: string): boolean;
}

/** A recipe that is ready to be settled. */
export interface Order extends Recipe {
  /** Only this kind will do. */
  pinned?: string;
  /** The user named both the agent and the model, which may be another vendor's behind a gateway. */
  trustsModel?: boolean;
  teamPrompts?: Prompt[];
  /** The definition's own place, if there is one. */
  where?(): Location;
}

export function settle(around: Surroundings, order: Order): LaunchSettings {
  const { config, library } = around;
  const { values, argsFor, fragments, teamPrompts = [] } = order;
  const { kind, model, fallback, skipped } = chooseEngine(around, order);
  const base = order.systemPrompt ?? (order.takesKindBase ? library.base(kind) : undefined);
  const appended = JSON.stringify([...fragments, ...teamPrompts].map(({ text }) => text));
  if (!base && Buffer.byteLength(appended) > MOST_APPENDED_BYTES) {
    const message = `the text to append to the agent's prompt is over the limit of ${MOST_APPENDED_BYTES} bytes`;
    throw refusal(order.where, message, "shorten it, or have the agent read the long parts from files");
  }
  return {
    kind,
    model,
    tier: values.tier,
    tierFallback: fallback,
    mode: values.mode,
    effort: values.effort,
    fast: values.fast,
    isolation: values.isolation ?? config["agents.isolation"],
    budget: values.budget,
    autoCompact: values["auto-compact"] ?? readWindow(config["harness.auto_compact"] ?? ""),
    emptyDir: values["empty-dir"],
    tools: values.tools,
    subagents: values.subagents,
    skills: values.skills,
    args: (argsFor ?? kind) === kind ? (values.args ?? []) : [],
    prompts: { base, own: fragments, team: teamPrompts },
    warnings: skipped,
  };
}

function refusal(where: (() => Location) | undefined, message: string, fix: string): UserError {
  return where ? new DefinitionError(where(), message, fix) : new UserError("failed", message, { fix });
}

function chooseEngine(around: Surroundings, order: Order): Engine & { kind: string; skipped: string[] } {
  const { values, places, pinned } = order;
  const offered = engines(order.kind, values, around.config)
    .map((engine) => (order.trustsModel ? { ...engine, kind: pinned } : engine))
    .filter(({ kind }) => !pinned || kind === pinned);
  const judged = offered.map((engine) => ({ engine, obstacle: obstacle(around, order, engine) }));
  const able = judged.flatMap(({ engine, obstacle }) => (obstacle ? [] : (engine as Engine & { kind: string })));
  const looksAround = !values.tier || around.config["tiers.routing"] === "fallback";
  const chosen = (able.length > 1 && looksAround && able.find(({ kind }) => around.isInstalled(kind))) || able[0];
  if (chosen) {
    const skipped = judged.flatMap(({ engine, obstacle }) =>
      obstacle ? `${engine.model} is passed over: ${obstacle.message}` : [],
    );
    return { ...chosen, skipped };
  }
  if (judged[0]) throw judged[0].obstacle;
  if (!values.tier) {
    throw refusal(order.where, `it no longer runs on ${pinned}, which holds the conversation`, "launch it afresh");
  }
  const message = `no model${pinned ? ` of ${pinned}` : ""} is in the tier ${values.tier} or above`;
  throw refusal(places.tier, message, `choose a lower tier, or add a model to tiers.${values.tier}`);
}

/** Why an engine cannot run what is ordered. */
function obstacle({ env }: Surroundings, { values, places }: Order, { kind, model }: Engine): UserError | undefined {
  const refuse = (key: keyof typeof places, message: string, fix: string) => refusal(places[key], message, fix);
  if (!kind) {
    const fix = `set \`agent\` to one of ${kindNames().join(", ")}`;
    return refuse(values.tier ? "tier" : "model", `no agent is known to run the model ${model}`, fix);
  }
  const adapter = adapterFor(kind) as Adapter;
  const { name, launch, shaping } = adapter;
  const { mode, effort, tools, skills = [], subagents } = values;
  if (mode && !launch.modes[mode]) {
    return refuse("mode", `${name} has no ${mode} mode`, `its modes: ${Object.keys(launch.modes).join(", ")}`);
  }
  // An effort on the command line goes unchecked, which is the way to a level that is newer than our list.
  if (effort && places.effort && shaping.efforts?.includes(effort) === false) {
    return refuse("effort", `${name} has no effort ${effort}`, `its levels: ${shaping.efforts.join(", ")}`);
  }
  if (subagents && tools?.names.includes("Agent")) {
    return refuse("subagents", "the Agent tool would get around `subagents`", "keep one of the two");
  }
  if (skills.length > 0 && tools?.names.includes("Skill") === false) {
    return refuse("skills", "skills need the Skill tool", "add Skill to `tools`");
  }
  const withTools = tools && shaping.toolsProblem?.(tools);
  if (withTools) return refuse("tools", withTools.message, withTools.fix);
  const [withSkill] = skills.flatMap((skill) => skillProblem(adapter, skill, env) ?? []);
  return withSkill && refuse("skills", withSkill.message, withSkill.fix);
}
