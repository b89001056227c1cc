import type { Card } from "../../cards/card.ts";
import { LOOKS } from "../../cards/looks.ts";
import { isWorking } from "../../fleet/children.ts";
import type { Status } from "../../fleet/status.ts";
import { formatAge, formatDollars } from "../../term/format.ts";
import { plainLine } from "../../term/sanitize.ts";
import { gap, type Line, span, spread } from "../../term/style.ts";
import type { CardView } from "./card-lines.ts";

/** A child of either sort: one of the agent's own, or one that it launched into a pane. */
interface Entry {
  status: Status;
  name: string;
  startedAt: number;
  endedAt: number | undefined;
  costUsd?: number | undefined;
  pane?: string | undefined;
}

const DIM = { dim: true };
const INDENT = gap(2);
const RECENT_MS = 900_000;

function entriesOf({ agent, subagents }: Card): Entry[] {
  const own = agent.activity.children.map((child): Entry => {
    const asks = agent.verdict.ask?.child === child.id;
    const status = !isWorking(child) ? "success" : asks ? "waiting" : "running";
    const name = [child.task, child.role].filter(Boolean).join(" · ") || "subagent";
    return { status, name, startedAt: child.startedAt, endedAt: child.endedAt };
  });
  const launched = subagents.map(({ run: { task, kind, startedAt, endedAt }, agent, status, costUsd }) => ({
    ...{ status, startedAt, endedAt, costUsd },
    name: `${task} · ${kind}`,
    pane: agent?.pane,
  }));
  return [...own, ...launched].sort((a, b) => a.startedAt - b.startedAt);
}

function listing(card: Card, open: boolean, now: number): { shown: Entry[]; total: number; older: number } {
  const all = entriesOf(card);
  const working = all.filter(({ endedAt }) => endedAt === undefined);
  const recent = all.filter(({ endedAt = -Infinity }) => now - endedAt < RECENT_MS).reverse();
  const shown = open ? [...working, ...recent.slice(0, 5)] : working.slice(0, 2);
  return { shown, total: all.length, older: open ? all.length - shown.length : 0 };
}

/** The last lines of a card. */
export function childLines(card: Card, { width, open, now }: CardView): Line[] {
  const { shown, total, older } = listing(card, open, now);
  if (total === 0) return [];
  const entry = ({ status, name, startedAt, endedAt, costUsd = 0 }: Entry): Line => {
    const { glyph, style } = LOOKS[status];
    const figures = [
      costUsd >= 0.005 && formatDollars(costUsd),
      endedAt !== undefined && formatAge(endedAt - startedAt),
    ];
    const right = figures.filter(Boolean).join(" ");
    const left = [INDENT, span(glyph, style), gap(1), span(plainLine(name.slice(0, 4 * width)))];
    return spread(left, right ? [span(right, DIM)] : [], width);
  };
  const more = older > 0 ? [[INDENT, span(`+${older} older`, DIM)]] : [];
  return [[span(`⧉ subagents (${total})`, DIM)], ...shown.map(entry), ...more];
}

/** The pane of the child on one of a card's lines, which are counted from its end: -1 is the last. */
export function childPaneAt(card: Card, line: number, open: boolean, now: number): string | undefined {
  if (card.subagents.length === 0) return undefined;
  const { shown, older } = listing(card, open, now);
  return shown[shown.length + Math.min(1, older) + line]?.pane;
}
