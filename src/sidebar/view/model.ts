import { basename, dirname } from "node:path";
import type { Card } from "../../cards/card.ts";
import { inAttentionOrder, type Standing, standingOf } from "../../cards/order.ts";
import type { Config } from "../../config/keys.ts";
import type { PaneProgram } from "../../fleet/pane-programs.ts";
import type { Place } from "../../fleet/places.ts";
import type { Status } from "../../fleet/status.ts";

export interface ProcessRow extends PaneProgram {
  type: "process";
  key: string;
  pane: string;
  place: Place;
}

export type Row = { type: "agent"; key: string; pane: string | undefined; card: Card } | ProcessRow;

export interface Group {
  key: string;
  type: "channel" | "checkout" | "directory" | "external";
  name: string;
  rows: Row[];
}

export interface Alert {
  text: string;
  fix: string;
}

/** What every sidebar of a room shows. Selection and scrolling are each one's own. */
export interface Model {
  name: string;
  path: string;
  counts: Record<Status, number>;
  agents: number;
  /** What the live agents say that they have cost; undefined if none says. */
  costUsd: number | undefined;
  groups: Group[];
  alerts: Alert[];
  focusKey: string | undefined;
  now: number;
}

export interface Inputs {
  root: string;
  path: string;
  cards: readonly Card[];
  processes: readonly ProcessRow[];
  alerts: Alert[];
  config: Config;
  now: number;
}

export function buildModel({ root, path, cards, processes, alerts, config, now }: Inputs): Model {
  const counts = { waiting: 0, failed: 0, paused: 0, success: 0, running: 0, idle: 0 };
  let costUsd: number | undefined;
  const rows: Row[] = [];
  const channels = new Set<string>();
  for (const card of cards) {
    const { id, pane, details, channel } = card.agent;
    if (channel) channels.add(card.lane);
    if (card.tracked) counts[card.status]++;
    if (details.costUsd !== undefined) costUsd = (costUsd ?? 0) + details.costUsd;
    rows.push({ type: "agent", key: id, pane, card });
  }
  const ordered = inAttentionOrder([...rows, ...processes], standing, config, now);
  const focusKey = config["sidebar.focus_key"] === "off" ? undefined : config["sidebar.focus_key"];
  return {
    name: basename(root),
    path,
    counts,
    agents: cards.length,
    costUsd,
    groups: groupRows(ordered, root, channels),
    alerts,
    focusKey,
    now,
  };
}

function standing(row: Row): Standing {
  if (row.type === "agent") return standingOf(row.card);
  // Always after the agents, and among themselves in the order of their birth.
  return { cohort: row.key, index: 0, needsSince: undefined, activeAt: 0, bornAt: 0 };
}

function groupOf(row: Row, channels: ReadonlySet<string>): Omit<Group, "rows"> {
  const channel =
    row.type === "agent" ? row.card.agent.channel && row.card.lane : channels.has(row.lane ?? "") && row.lane;
  if (channel) return { key: `#${channel}`, type: "channel", name: channel };
  const { checkout, branch } = row.type === "agent" ? row.card.place : row.place;
  if (checkout === undefined) return { key: "external", type: "external", name: "external" };
  return { key: checkout, type: branch === undefined ? "directory" : "checkout", name: branch ?? basename(checkout) };
}

/** Those that need the user, longest waiting first; the main checkout; the rest by their newest launch; external. */
function groupRows(rows: Row[], root: string, channels: ReadonlySet<string>): Group[] {
  const groups = new Map<string, Group & { needsSince: number; bornAt: number }>();
  for (const row of rows) {
    const home = groupOf(row, channels);
    const group = groups.getOrInsertComputed(home.key, () => ({ ...home, rows: [], needsSince: Infinity, bornAt: 0 }));
    const { needsSince = Infinity, bornAt } = standing(row);
    group.rows.push(row);
    group.needsSince = Math.min(group.needsSince, needsSince);
    group.bornAt = Math.max(group.bornAt, bornAt);
  }
  const rank = ({ key, type }: Group): number => (key === root ? 0 : type === "external" ? 2 : 1);
  const sorted = [...groups.values()].sort(
    (a, b) => a.needsSince - b.needsSince || rank(a) - rank(b) || b.bornAt - a.bornAt,
  );
  const namesakes = Map.groupBy(sorted, ({ type, name }) => `${type} ${name}`);
  return sorted.map(({ key, type, name, rows }) => {
    const shared = (namesakes.get(`${type} ${name}`)?.length ?? 0) > 1;
    return { key, type, name: shared ? `${name} (${basename(dirname(key))}/${basename(key)})` : name, rows };
  });
}
