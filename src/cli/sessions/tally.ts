import { basename } from "node:path";
import type { CardJson } from "../../cards/json.ts";
import type { LiveRoom, Tally } from "./manager.ts";

const RECENT_MS = 86_400_000;

export function tallyOf(agents: readonly CardJson[]): Tally {
  const total = (part: (agent: CardJson) => number | null) => agents.reduce((sum, it) => sum + (part(it) ?? 0), 0);
  const needsUser = ({ status, ask, sub_agents }: CardJson): boolean =>
    ask !== null || ["waiting", "failed"].includes(status) || sub_agents.some((child) => child.status === "waiting");
  return {
    kinds: [...Map.groupBy(agents, ({ kind }) => kind)]
      .map(([kind, same]): [string, number] => [kind, same.length])
      .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)),
    needy: agents.filter(needsUser).length,
    sessions: agents.filter(({ session_id }) => session_id !== null).length,
    tokens: total(({ context }) => context.used_tokens),
    costUsd: agents.some(({ stats }) => stats.cost_usd !== null) ? total(({ stats }) => stats.cost_usd) : undefined,
    promptedAt: Math.max(0, ...agents.map(({ timeline }) => Date.parse(timeline.turn_started_at ?? "") || 0)),
  };
}

/** Those prompted within a day, the latest first; then by when their record was written, their name and their path. */
export function inManagerOrder<Room extends LiveRoom & { recordedAt: number }>(rooms: Room[], now: number): Room[] {
  const prompted = ({ tally }: Room): number => (tally && now - tally.promptedAt < RECENT_MS ? tally.promptedAt : 0);
  return rooms.toSorted(
    (a, b) =>
      prompted(b) - prompted(a) ||
      b.recordedAt - a.recordedAt ||
      basename(a.root).localeCompare(basename(b.root)) ||
      a.root.localeCompare(b.root),
  );
}
