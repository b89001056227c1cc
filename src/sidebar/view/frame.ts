import { type Card, needsUser } from "../../cards/card.ts";
import { clip, gap, type Line, span } from "../../term/style.ts";
import { cardLines, processLines, statusGlyph } from "./card-lines.ts";
import { cockpit, emptyRoom, footer, groupHeader, help } from "./chrome.ts";
import type { Model, Row } from "./model.ts";

/** One sidebar's own part of what it shows. */
export interface Viewport {
  width: number;
  /** Undefined for as many lines as there are. */
  height: number | undefined;
  selected: string | undefined;
  scroll: number;
  /** Scroll as far as it takes to show the selected row. */
  reveal: boolean;
  focused: boolean;
  help: boolean;
  expand: boolean;
  spin: number | undefined;
}

export interface Frame {
  lines: Line[];
  /** The row that a click on each line means. */
  targets: (Row | undefined)[];
  scroll: number;
  /** Whether a spinner is in view. */
  animated: boolean;
}

interface Block {
  lines: Line[];
  row?: Row;
}

const MARGIN = gap(1);
const SELECTED = span("▌", { tone: "accent" });
const UNREAD = span("•", { tone: "accent", bold: true });
const BLANK: Block = { lines: [[]] };

// Most events change one card, so the lines of all others are kept.
const drawn = new WeakMap<Card, Map<number, Line[]>>();

export function renderFrame(model: Model, view: Viewport): Frame {
  const width = Math.max(1, view.width - 2);
  const top = cockpit(model, width);
  const blocks = view.help ? [BLANK, { lines: help(model, width) }] : bodyBlocks(model, view, width);
  const total = blocks.reduce((sum, block) => sum + block.lines.length, 0);
  const room = view.height === undefined ? total : Math.max(0, view.height - top.length - 1);
  const scroll = view.help
    ? 0
    : Math.max(0, Math.min(total - room, view.reveal ? revealing(blocks, view, room) : view.scroll));

  const frame: Frame = {
    lines: top.map((line) => [MARGIN, ...line]),
    targets: top.map(() => undefined),
    scroll,
    animated: false,
  };
  const hidden: Record<"above" | "below", Row[]> = { above: [], below: [] };
  let at = -scroll;
  for (const { lines, row } of blocks) {
    const card = row?.type === "agent" ? row.card : undefined;
    if (row && card && needsUser(card) && (at < 0 || at >= room)) hidden[at < 0 ? "above" : "below"].push(row);
    for (let index = Math.max(0, -at); index < Math.min(lines.length, room - at); index++) {
      const spins = index === 0 && card?.status === "running";
      const line = lines[index] as Line;
      const margin = row && row.key === view.selected ? SELECTED : index === 0 && card?.unread ? UNREAD : MARGIN;
      frame.lines.push(spins ? [margin, statusGlyph(card, view.spin), ...line.slice(1)] : [margin, ...line]);
      frame.targets.push(row);
      frame.animated ||= spins;
    }
    at += lines.length;
  }
  if (view.height === undefined) return frame;

  while (frame.lines.length < view.height - 1) frame.lines.push([]);
  const [arrow, rows] = hidden.above.length > 0 ? ["↑", hidden.above] : ["↓", hidden.below];
  const call = [span(`${arrow} ${rows.length} need${rows.length === 1 ? "s" : ""} you`, { tone: "warn", bold: true })];
  frame.targets[frame.lines.length] = rows[0];
  frame.lines.push([MARGIN, ...(rows.length > 0 ? clip(call, width) : footer(model, view.focused, width))]);
  return { ...frame, lines: frame.lines.slice(0, view.height).map((line) => clip(line, view.width)) };
}

function bodyBlocks(model: Model, view: Viewport, width: number): Block[] {
  const blocks: Block[] = model.agents === 0 ? [{ lines: emptyRoom(width) }] : [];
  for (const group of model.groups) {
    blocks.push(BLANK, { lines: [groupHeader(group, width)] });
    for (const row of group.rows) {
      const open = view.expand || row.key === view.selected;
      blocks.push({
        row,
        lines: row.type === "agent" ? keptLines(row.card, width, open, model.now) : processLines(row, width),
      });
    }
  }
  return blocks;
}

function keptLines(card: Card, width: number, open: boolean, now: number): Line[] {
  const forms = drawn.getOrInsertComputed(card, () => new Map());
  return forms.getOrInsertComputed(open ? -width : width, () => cardLines(card, { width, open, now }));
}

function revealing(blocks: Block[], { selected, scroll }: Viewport, room: number): number {
  let start = 0;
  for (const [index, { lines, row }] of blocks.entries()) {
    // The first row of a group brings its header along.
    const header = blocks[index - 1]?.row ? 0 : 2;
    if (row && row.key === selected)
      return Math.min(
        start - Math.min(header, Math.max(0, room - lines.length)),
        Math.max(scroll, start + lines.length - room),
      );
    start += lines.length;
  }
  return scroll;
}
