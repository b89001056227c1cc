import type { Config } from "../config/keys.ts";
import { type Card, needsUser } from "./card.ts";

/** What a row's place depends on. Rows with one `cohort` were launched together, and stay together. */
export interface Standing {
  cohort: string;
  index: number;
  /** Since when it has needed the user. */
  needsSince: number | undefined;
  activeAt: number;
  bornAt: number;
}

export function standingOf(card: Card): Standing {
  const { id, launch, activity, registeredAt } = card.agent;
  const needsSince = needsUser(card) ? (card.asking?.since ?? card.since) : undefined;
  return {
    cohort: launch?.id ?? id,
    index: launch?.index ?? 0,
    needsSince,
    activeAt: activity.lastAt,
    bornAt: registeredAt,
  };
}

/**
 * Those that need the user first, newest first. Then the rest in bands of recent activity, and within a band by
 * birth and not by activity, so that working agents do not keep trading places.
 */
export function inAttentionOrder<Row>(
  rows: readonly Row[],
  standing: (row: Row) => Standing,
  config: Config,
  now: number,
): Row[] {
  const inactiveBefore = now - 1000 * config["agents.attention.inactive_after_secs"];
  const archivedBefore = now - 1000 * config["agents.attention.archive_after_secs"];
  const cohorts = new Map<string, { rows: Row[]; needs: number; active: number; born: number }>();
  for (const row of rows) {
    const { cohort: key, index, needsSince = 0, activeAt, bornAt } = standing(row);
    const cohort = cohorts.get(key) ?? { rows: [], needs: 0, active: 0, born: 0 };
    cohorts.set(key, cohort);
    cohort.rows[index] = row;
    if (needsSince > cohort.needs) cohort.needs = needsSince;
    if (activeAt > cohort.active) cohort.active = activeAt;
    if (bornAt > cohort.born) cohort.born = bornAt;
  }
  const band = (active: number): number => Number(active < inactiveBefore) + Number(active < archivedBefore);
  // Flattening also closes the gaps of a layout's other cells.
  return [...cohorts.values()]
    .sort((a, b) => b.needs - a.needs || band(a.active) - band(b.active) || b.born - a.born)
    .flatMap((cohort) => cohort.rows);
}

/** Whom to visit: the unread, oldest first, and then those that were seen but still need the user. */
export function visitingOrder(cards: readonly Card[]): Card[] {
  const rank = (card: Card): number => (card.unread ? (needsUser(card) ? 0 : 1) : 2);
  return cards.filter((card) => card.unread || needsUser(card)).sort((a, b) => rank(a) - rank(b) || a.since - b.since);
}
