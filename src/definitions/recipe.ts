import { adapterFor, adapters } from "../adapters/registry.ts";
import type { Config } from "../config/keys.ts";
import { nearest } from "../config/nearest.ts";
import type { Content, Declaration, Namespace, Prompt } from "./declaration.ts";
import { PROFILE_FIELDS, type ProfileValues, readFields, SETTINGS } from "./fields.ts";
import type { Library } from "./library.ts";
import { kindOfModel, tierAsModel } from "./models.ts";
import { attempt, DefinitionError, dependOn, type Locate, type Location } from "./problem.ts";

const INHERITED = [...Object.keys(SETTINGS), "isolation", "empty-dir", "args"] as (keyof Inherited)[];
type Inherited = Pick<ProfileValues, keyof typeof SETTINGS | "isolation" | "empty-dir" | "args">;

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is written so in a profile.
const TRAITS_TOKEN = "${traits}";
const LONGEST_CHAIN = 32;

/** A profile with all that it inherits, before an agent and a model are chosen for it. */
export interface Recipe {
  /** With a tier or several models, only a preference. */
  kind?: string;
  values: Inherited;
  /** Where each value was written. One from the command line has no place. */
  places: { [Key in keyof Inherited]?: () => Location };
  /** The kind that `args` were written for. */
  argsFor?: string;
  takesKindBase?: boolean;
  systemPrompt?: Prompt;
  fragments: Prompt[];
}

export interface Profile extends Recipe {
  description: string | undefined;
  at: Locate;
}

/** Traits, with the place that names them. */
export interface TraitList {
  names: string[] | undefined;
  where(): Location;
}

export interface Scope {
  library: Library;
  config: Config;
}

/** `seatTraits` follow the profile's own, in its own body. */
export function readProfile(
  scope: Scope,
  declaration: Declaration,
  seatTraits: TraitList[] = [],
  descendants: string[] = [],
): Profile {
  const content = declaration.read();
  const { at } = content;
  const values: ProfileValues = readFields(PROFILE_FIELDS[content.format], content.data, at);
  if (declaration.section === "subagents" && values.subagents) {
    throw new DefinitionError(at("subagents"), "a subagent launches nothing", "remove `subagents`");
  }
  const recipe = withLayer(scope, parentOf(scope, declaration, values, at, descendants), values, content, at);
  const { kind, values: inherited } = recipe;
  if (!kind && !inherited.tier && !inherited.model) {
    throw new DefinitionError(at(), "nothing says which agent to run", "set `agent`, `model` or `tier`");
  }
  const template = content.format === "markdown" ? content.body : "";
  const traits = [{ names: values.traits, where: () => at("traits") }, ...seatTraits];
  const text = withTraits(scope.library, declaration.name, template, traits);
  return {
    ...recipe,
    description: values.description,
    at,
    takesKindBase: recipe.takesKindBase || content.format === "markdown",
    fragments: text ? [...recipe.fragments, { source: declaration.source, text }] : recipe.fragments,
  };
}

function parentOf(scope: Scope, { section, name }: Declaration, values: ProfileValues, at: Locate, below: string[]) {
  const { agent } = values;
  if (agent === undefined || adapterFor(agent)) {
    const [model, another] = values.model ?? [];
    const implied = model && !another ? kindOfModel(model, agent, scope.config) : agent;
    if (agent && implied !== agent) {
      const message = `${model} is a model of ${implied}, not of ${agent}`;
      throw new DefinitionError(at("model"), message, "remove `agent`, or choose another model");
    }
    return { kind: agent, values: {}, places: {}, fragments: [] } satisfies Recipe;
  }
  const chain = [...below, name];
  if (chain.includes(agent) || chain.length > LONGEST_CHAIN) {
    const message = chain.includes(agent)
      ? `profiles extend each other in a circle: ${[...chain, agent].join(" → ")}`
      : `more than ${LONGEST_CHAIN} profiles extend one another`;
    throw new DefinitionError(at("agent"), message, `end the chain at one of ${kindNames().join(", ")}`);
  }
  const parent = findProfile(scope, section as Namespace, agent, () => at("agent"), kindNames());
  return dependOn(
    agent,
    () => at("agent"),
    (): Recipe => readProfile(scope, parent, [], chain),
  );
}

export function kindNames(): string[] {
  return adapters.filter(({ installHint }) => installHint).map(({ kind }) => kind);
}

export function findProfile(
  { library }: Scope,
  namespace: Namespace,
  name: string,
  where: () => Location,
  alsoValid: string[] = [],
): Declaration {
  const found = library.get(namespace, name);
  if (found) return found;
  const meant = nearest(name.toLowerCase(), [...alsoValid, ...library.all(namespace).map(({ name }) => name)]);
  const define = library.home
    ? `define it in ${library.home}/${namespace}/${name}.md`
    : "define it in this file: a project's definitions use only one another";
  const what = namespace === "agents" ? "profile" : "subagent profile";
  throw new DefinitionError(where(), `there is no ${what} ${name}`, meant ? `did you mean ${meant}?` : define);
}

/** A profile over its parent, or a role over its profile. */
export function withLayer(scope: Scope, parent: Recipe, layer: ProfileValues, content: Content, at: Locate): Recipe {
  checkLayer(scope, layer, at);
  const own = INHERITED.filter((key) => layer[key] !== undefined);
  const [model, another] = layer.model ?? [];
  const kind = model && !another ? kindOfModel(model, parent.kind, scope.config) : parent.kind;
  const read = (key: keyof ProfileValues) => (name: string) => promptNamed(content, name, () => at(key));
  const systemPrompt = layer["system-prompt-file"];
  return {
    kind,
    values: {
      ...parent.values,
      ...((layer.model || layer.tier) && { model: undefined, tier: undefined }),
      ...Object.fromEntries(own.map((key) => [key, layer[key]])),
    },
    places: { ...parent.places, ...Object.fromEntries(own.map((key) => [key, () => at(key)])) },
    argsFor: layer.args ? kind : parent.argsFor,
    takesKindBase: parent.takesKindBase,
    systemPrompt: systemPrompt ? read("system-prompt-file")(systemPrompt) : parent.systemPrompt,
    fragments: layer["append-system-prompt-files"]?.map(read("append-system-prompt-files")) ?? parent.fragments,
  };
}

export function promptNamed(content: Content, name: string, where: () => Location): Prompt {
  if (content.format !== "toml") throw new Error("only TOML names prompt files");
  const prompt = attempt(() => content.readPrompt(name));
  if (!(prompt instanceof DefinitionError)) return prompt;
  throw new DefinitionError(where(), `prompt file ${prompt.message}`, prompt.fix);
}

function checkLayer(scope: Scope, layer: ProfileValues, at: Locate): void {
  if (layer.model && layer.tier) throw new DefinitionError(at("tier"), "both model and tier are set", "keep one");
  const tier = layer.model?.find(tierAsModel);
  if (tier) throw new DefinitionError(at("model"), `${tier} is a tier, not a model`, "write it under `tier`");
  const machineOnly = (["tier", "isolation"] as const).find((key) => layer[key] && !scope.library.home);
  if (machineOnly) {
    throw new DefinitionError(at(machineOnly), `a project cannot set ${machineOnly}`, "remove it: each user chooses");
  }
  for (const [index, name] of layer.subagents?.entries() ?? []) {
    if (name === "general" || adapterFor(name) || Object.hasOwn(scope.config["agents.commands"], name)) continue;
    const where = () => at("subagents", index);
    const child = findProfile(scope, "subagents", name, where, kindNames());
    dependOn(name, where, () => readProfile(scope, child));
  }
}

function withTraits(library: Library, profile: string, body: string, lists: TraitList[]): string {
  const texts = new Map<string, string>();
  for (const { names = [], where } of lists) {
    if (names.length > 0 && !body.includes(TRAITS_TOKEN)) {
      const fix = `write ${TRAITS_TOKEN} in its text, where they should go`;
      throw new DefinitionError(where(), `${profile} has no place for traits`, fix);
    }
    for (const name of names) {
      texts.set(
        name,
        dependOn(`the trait ${name}`, where, () => library.trait(name)),
      );
    }
  }
  const [before, ...after] = body.split(TRAITS_TOKEN);
  return [before, [...texts.values()].join("\n\n"), ...after].join("").trim();
}
