import { describeProblem } from "../config/problem.ts";
import type { Entry } from "../definitions/catalogue.ts";
import type { Team } from "../definitions/team.ts";

export type DefinitionJson = ReturnType<typeof definitionJson>;

/** The stable form of a team's definition. There is no entry for a live team whose definition has gone. */
export function definitionJson(name: string, entry: Entry<Team> | undefined) {
  const team = entry?.state === "ready" ? entry.value : undefined;
  return {
    name,
    defined: entry !== undefined,
    valid: team !== undefined,
    source: entry?.source,
    layout: team?.layout,
    leader: team?.leader,
    error: entry && entry.state !== "ready" ? describeProblem(entry.problem) : undefined,
    consensus: team?.consensus,
    append_system_prompt_files: ifAny(team?.promptFiles),
    roles: (team?.seats ?? []).map(({ role, profile, signals, settings }) => ({
      role,
      profile,
      signals: signals.map(({ signal, match, prompt }) => ({ signal, match, prompt: prompt ?? null })),
      kind: settings.kind,
      model: settings.model,
      effort: settings.effort,
      tier: settings.tier,
      tier_fallback: settings.tier && settings.tierFallback === true,
      mode: settings.mode,
      system_prompt_file: settings.prompts.base?.source,
      append_system_prompt_files: ifAny(settings.prompts.own.map(({ source }) => source)),
    })),
  };
}

function ifAny(files: string[] | undefined): string[] | undefined {
  return files?.length ? files : undefined;
}
