import type { Config } from "../config/keys.ts";
import { UserError } from "../os/errors.ts";
import { engines, kindOfModel, tierAsModel } from "./models.ts";
import type { Recipe } from "./recipe.ts";
import type { Order, Overrides } from "./settings.ts";
import { readPromptFile } from "./toml.ts";

/** A command line's settings over a definition's. `engine` is what `--agent` names. */
export function overridden(order: Order, overrides: Overrides, engine: Recipe | undefined, config: Config): Order {
  const { model, tier, effort, mode, fast, isolation, budget, systemPromptFile, resuming } = overrides;
  if (model !== undefined && tier)
    throw new UserError("usage", "--model and --tier exclude each other", { fix: "keep one" });
  if (model !== undefined && tierAsModel(model)) {
    throw new UserError("usage", `${model} is a tier, not a model`, { fix: `use --tier ${model}` });
  }
  const swapped = engine ? withEngine(order, engine, config) : order;
  const given = Object.entries({ effort, mode, fast, isolation, budget }).filter(([, value]) => value !== undefined);
  const changes = {
    ...Object.fromEntries(given),
    ...((model || tier) && { model: model ? [model] : undefined, tier }),
  };
  const result: Order = {
    ...swapped,
    values: { ...swapped.values, ...changes },
    places: { ...swapped.places, ...Object.fromEntries(Object.keys(changes).map((key) => [key, undefined])) },
    systemPrompt: systemPromptFile === undefined ? swapped.systemPrompt : readPromptFile(systemPromptFile),
    fragments: overrides.appendSystemPromptFiles?.length
      ? overrides.appendSystemPromptFiles.map(readPromptFile)
      : swapped.fragments,
  };
  if (model && !swapped.pinned) {
    // An unknown model goes to the agent that the profile would have run.
    const usual = swapped.kind ?? engines(undefined, swapped.values, config)[0]?.kind;
    result.kind = kindOfModel(model, resuming ?? usual, config);
  }
  if (resuming && swapped.pinned && swapped.pinned !== resuming) {
    throw new UserError("failed", `the conversation is ${resuming}'s, and ${swapped.pinned} cannot continue it`, {
      fix: "launch it afresh",
    });
  }
  return { ...result, pinned: swapped.pinned ?? resuming, trustsModel: Boolean(model && swapped.pinned) };
}

/** Another's agent, with its model and effort if it sets them. All else stays. */
function withEngine(order: Order, engine: Recipe, config: Config): Order {
  const { model, tier, effort } = engine.values;
  const values = { ...order.values, ...(effort && { effort }) };
  const places = { ...order.places, ...(effort && { effort: engine.places.effort }) };
  if (model || tier)
    return { ...order, kind: engine.kind, pinned: undefined, places, values: { ...values, model, tier } };
  const { kind } = engine;
  const stillFits = engines(order.kind, order.values, config).some((old) => old.kind === kind);
  const dropped = stillFits ? {} : { model: undefined, tier: undefined };
  return { ...order, kind, pinned: kind, places, values: { ...values, ...dropped } };
}
