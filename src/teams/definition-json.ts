import { describeProblem } from "../config/problem.ts";
import type { Entry } from "../definitions/catalogue.ts";
import type { Team } from "../definitions/team.ts";
import { type Cohort, notLive } from "./cohort.ts";

export type DefinitionJson = ReturnType<typeof definitionJson>;

/** Every team, one team, or those that are live in a lane. `elsewhere` has the live cohorts that are not `shown`. */
export function teamsJson<Instance>(
  entries: readonly Entry<Team>[],
  { team, lane }: { team?: string | undefined; lane?: string | undefined },
  shown: readonly { team: string; instance: Instance }[],
  elsewhere: readonly Cohort[],
): (DefinitionJson & { instances: Instance[] })[] {
  const defined = entries.filter(({ name }) => lane === undefined && (team === undefined || name === team));
  const names = new Set([...defined.map(({ name }) => name), ...shown.map((cohort) => cohort.team)]);
  if (team !== undefined && names.size === 0) throw notLive({ team, lane }, elsewhere, entries);
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  return [...names].sort().map((name) => ({
    ...definitionJson(name, byName.get(name)),
    instances: shown.flatMap((cohort) => (cohort.team === name ? [cohort.instance] : [])),
  }));
}

/** The stable form of a team's definition. There is no entry for a live team whose definition has gone. */
function definitionJson(name: string, entry: Entry<Team> | undefined) {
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
