import type { HookedAdapter } from "../../adapters/hook-changes.ts";
import { adapterFor, adapters } from "../../adapters/registry.ts";
import { UserError } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";

export const hookedAgents = adapters.filter((adapter): adapter is HookedAdapter => adapter.hooks !== undefined);

export function detectedAgents(env: Env): HookedAdapter[] {
  return hookedAgents.filter(({ command }) => Bun.which(command[0], { PATH: env.PATH ?? "" }));
}

export function namedAgent(kind: string): HookedAdapter {
  const adapter = hookedAgents.find((candidate) => candidate.kind === kind);
  if (adapter) return adapter;
  throw new UserError("failed", adapterFor(kind) ? `${kind} has no hooks to install` : `unknown agent '${kind}'`, {
    fix: `name one of: ${hookedAgents.map((candidate) => candidate.kind).join(", ")}`,
  });
}

/** One agent's broken settings do not hold back the others. */
export async function forEachAgent<T>(
  agents: readonly HookedAdapter[],
  work: (adapter: HookedAdapter) => Promise<T>,
): Promise<{ done: T[]; failures: UserError[] }> {
  const done: T[] = [];
  const failures: UserError[] = [];
  for (const adapter of agents) {
    try {
      done.push(await work(adapter));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failures.push(error);
    }
  }
  return { done, failures };
}
