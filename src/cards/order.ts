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
  const needsSince = needsUser(card) ? card.since : undefined;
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
  const limits = [config["agents.attention.inactive_after_secs"], config["agents.attention.archive_after_secs"]];
  const cohorts = Map.groupBy(
    rows.map((row) => ({ row, ...standing(row) })),
    ({ cohort }) => cohort,
  );
  const blocks = Array.from(cohorts.values(), (members) => {
    const latest = (time: (member: Standing) => number): number =>
      members.reduce((most, member) => Math.max(most, time(member)), 0);
    const quiet = (now - latest((member) => member.activeAt)) / 1000;
    const band = limits.filter((limit) => quiet > limit).length;
    return {
      members,
      needs: latest((member) => member.needsSince ?? 0),
      band,
      born: latest((member) => member.bornAt),
    };
  });
  blocks.sort((a, b) => b.needs - a.needs || a.band - b.band || b.born - a.born);
  return blocks.flatMap(({ members }) => members.sort((a, b) => a.index - b.index).map(({ row }) => row));
}

/** Whom to visit: the unread, oldest first, and then those that were seen but still need the user. */
export function visitingOrder(cards: readonly Card[]): Card[] {
  const rank = (card: Card): number => (card.unread ? (needsUser(card) ? 0 : 1) : 2);
  return cards.filter((card) => card.unread || needsUser(card)).sort((a, b) => rank(a) - rank(b) || a.since - b.since);
}
