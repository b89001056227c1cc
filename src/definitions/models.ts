import { adapterFor, adapters } from "../adapters/registry.ts";
import { type Config, TIERS, type Tier } from "../config/keys.ts";

export interface Engine {
  /** Undefined where nothing says which agent runs the model. */
  kind: string | undefined;
  model?: string;
  /** Whether the model comes from a tier above the one asked for. */
  fallback?: boolean;
}

export function tierAsModel(model: string): boolean {
  return TIERS.some((tier) => tier === model);
}

function fullModelName(model: string, config: Config): string {
  const aliases = config["models.aliases"];
  return Object.hasOwn(aliases, model) ? (aliases[model] as string) : model;
}

/** The agent that a model implies. The current one stays for an unknown model, or if it runs any vendor's. */
export function kindOfModel(model: string, current: string | undefined, config: Config): string | undefined {
  if (current && !adapterFor(current)?.shaping.models) return current;
  const name = fullModelName(model, config);
  return adapters.find(({ shaping }) => shaping.models?.test(name))?.kind ?? current;
}

/** What could run a profile, the best first: its models in order, or its tier and then each tier above. */
export function engines(kind: string | undefined, choice: { model?: string[]; tier?: Tier }, config: Config): Engine[] {
  const engine = (model: string): Engine => ({
    kind: kindOfModel(model, kind, config),
    model: fullModelName(model, config),
  });
  if (!choice.tier) return choice.model?.map(engine) ?? [{ kind }];
  return TIERS.slice(TIERS.indexOf(choice.tier)).flatMap((tier) =>
    config[`tiers.${tier}`]
      .map((model) => ({ ...engine(model), fallback: tier !== choice.tier }))
      .sort((a, b) => Number(b.kind === kind) - Number(a.kind === kind)),
  );
}

/** The models that more than one tier lists. */
export function modelsInTwoTiers(config: Config): string[] {
  const listed = TIERS.flatMap((tier) => [...new Set(config[`tiers.${tier}`].map((m) => fullModelName(m, config)))]);
  return [...new Set(listed.filter((model, index) => listed.indexOf(model) !== index))];
}
