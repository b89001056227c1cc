import { basename, dirname } from "node:path";
import { type Card, paneOf, shownStatus } from "../../cards/card.ts";
import { type Pipeline, unitStatuses } from "../../cards/cohort.ts";
import { inAttentionOrder, type Standing, standingOf } from "../../cards/order.ts";
import type { Config } from "../../config/keys.ts";
import type { PaneProgram } from "../../fleet/pane-programs.ts";
import type { Place } from "../../fleet/places.ts";
import type { Status } from "../../fleet/status.ts";
import { type GitStanding, isFinished } from "../../git/standing.ts";

export interface ProcessRow extends PaneProgram {
  type: "process";
  key: string;
  pane: string;
  place: Place;
}

interface AgentRow {
  type: "agent";
  key: string;
  pane: string | undefined;
  card: Card;
  standing: Standing;
}

export type Row = AgentRow | ProcessRow;

export interface Group {
  key: string;
  type: "channel" | "checkout" | "directory" | "external";
  name: string;
  /** Of a checkout, once it has been read. */
  git: GitStanding | undefined;
  /** Where one team with stages works here. */
  pipeline: Pipeline | undefined;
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
  gitOf(checkout: string): GitStanding | undefined;
  alerts: Alert[];
  focusKey: string | undefined;
  config: Config;
  now: number;
}

// An event changes one card, so the rows of all others are kept.
const agentRows = new WeakMap<Card, AgentRow>();

function agentRow(card: Card): AgentRow {
  return { type: "agent", key: card.agent.id, pane: paneOf(card), card, standing: standingOf(card) };
}

export function buildModel({ root, path, cards, processes, gitOf, alerts, focusKey, config, now }: Inputs): Model {
  const counts = { waiting: 0, failed: 0, paused: 0, success: 0, running: 0, idle: 0 };
  let costUsd: number | undefined;
  const rows: Row[] = [];
  const channels = new Set<string>();
  const teams = new Map<string, Card[]>();
  for (const card of cards) {
    if (card.agent.channel) channels.add(card.lane);
    if (card.tracked && card.agent.team) teams.getOrInsertComputed(card.agent.team.cohort, () => []).push(card);
    else if (card.tracked) counts[shownStatus(card)]++;
    if (card.costUsd !== undefined) costUsd = (costUsd ?? 0) + card.costUsd;
    rows.push(agentRows.getOrInsertComputed(card, agentRow));
  }
  for (const members of teams.values()) for (const status of unitStatuses(members)) counts[status]++;
  const ordered = inAttentionOrder([...rows, ...processes], standing, config, now);
  return {
    name: basename(root),
    path,
    counts,
    agents: cards.length,
    costUsd,
    groups: groupRows(ordered, root, channels, gitOf),
    alerts,
    focusKey,
    now,
  };
}

function standing(row: Row): Standing {
  if (row.type === "agent") return row.standing;
  // Always after the agents, and among themselves in the order of their birth.
  return { cohort: row.key, index: 0, needsSince: undefined, activeAt: 0, bornAt: 0 };
}

function placeOf(row: Row): Place {
  return row.type === "agent" ? row.card.place : row.place;
}

function groupKey(row: Row, channels: ReadonlySet<string>): string {
  const channel =
    row.type === "agent" ? row.card.agent.channel && row.card.lane : channels.has(row.lane ?? "") && row.lane;
  return channel ? `#${channel}` : (placeOf(row).checkout ?? "external");
}

function groupTitle(key: string, { branch }: Place): Pick<Group, "type" | "name"> {
  if (key.startsWith("#")) return { type: "channel", name: key.slice(1) };
  if (key === "external") return { type: "external", name: key };
  return { type: branch === undefined ? "directory" : "checkout", name: branch ?? basename(key) };
}

/** Those that need the user, longest waiting first; the main checkout; unlanded, then landed, by newest launch; external. */
function groupRows(rows: Row[], root: string, channels: ReadonlySet<string>, gitOf: Inputs["gitOf"]): Group[] {
  const groups = Array.from(
    Map.groupBy(rows, (row) => groupKey(row, channels)),
    ([key, members]) => {
      let [needsSince, bornAt] = [Infinity, 0];
      for (const row of members) {
        const own = standing(row);
        if (own.needsSince !== undefined && own.needsSince < needsSince) needsSince = own.needsSince;
        if (own.bornAt > bornAt) bornAt = own.bornAt;
      }
      const title = groupTitle(key, placeOf(members[0] as Row));
      return {
        key,
        ...title,
        git: title.type === "checkout" ? gitOf(key) : undefined,
        rows: members,
        needsSince,
        bornAt,
      };
    },
  );
  const rank = ({ key, type, git }: Omit<Group, "pipeline">): number =>
    key === root ? 0 : type === "external" ? 3 : isFinished(git) ? 2 : 1;
  const sorted = groups.sort((a, b) => a.needsSince - b.needsSince || rank(a) - rank(b) || b.bornAt - a.bornAt);
  const namesakes = Map.groupBy(sorted, ({ type, name }) => `${type} ${name}`);
  return sorted.map(({ key, type, name, git, rows }) => {
    const shared = (namesakes.get(`${type} ${name}`)?.length ?? 0) > 1;
    return {
      key,
      type,
      name: shared ? `${name} (${basename(dirname(key))}/${basename(key)})` : name,
      git,
      pipeline: onlyPipeline(rows),
      rows,
    };
  });
}

function onlyPipeline(rows: Row[]): Pipeline | undefined {
  let found: Pipeline | undefined;
  for (const row of rows) {
    const pipeline = row.type === "agent" ? row.card.pipeline : undefined;
    if (!pipeline?.cohort.rules.stages.length) continue;
    if (found && found.cohort.id !== pipeline.cohort.id) return undefined;
    found = pipeline;
  }
  return found;
}
