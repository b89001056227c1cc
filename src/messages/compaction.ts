import { adapterFor } from "../adapters/registry.ts";
import type { Config } from "../config/keys.ts";
import { readThreshold } from "../config/kinds.ts";
import { type Agent, contextTokens } from "../fleet/agent.ts";

/** The command that makes this agent compact its context, if it has one. */
export function compactCommand({ kind }: Agent, instruction: string): string | undefined {
  const compact = adapterFor(kind)?.composer.compact;
  const brief = compact?.takesInstruction ? instruction.replace(/\s+/g, " ") : "";
  return compact && `${compact.command} ${brief}`.trim();
}

/** Whether an agent's context has reached the threshold. An unknown reading has not, nor one that was acted on. */
export function needsCompaction(
  agent: Agent,
  asked: string | undefined,
  config: Config,
  compactedAt: number | undefined,
): boolean {
  const threshold = readThreshold(asked ?? config["harness.smart_compact"]) ?? "off";
  const tokens = contextTokens(agent);
  if (threshold === "off" || tokens === 0 || tokens === compactedAt) return false;
  if ("tokens" in threshold) return tokens >= threshold.tokens;
  return tokens * 100 >= threshold.percent * (agent.details.window || Infinity);
}
