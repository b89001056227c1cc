import { type Card, needsUser } from "../../cards/card.ts";
import { clip, gap, type Line, span } from "../../term/style.ts";
import { cardLines, processLines, statusGlyph } from "./card-lines.ts";
import { childPaneAt } from "./child-lines.ts";
import { cockpit, emptyRoom, footer, help } from "./chrome.ts";
import { groupHeader } from "./group-header.ts";
import type { Model, Row } from "./model.ts";
import { pipelineLine } from "./pipeline-line.ts";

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
  /** The lines that mean a subagent's own pane instead. */
  childPanes: Map<number, string>;
  scroll: number;
  /** Whether a spinner is in view. */
  animated: boolean;
}

/** A row, whose lines are drawn only if it is in view, or lines that belong to none. */
type Block = Row | { type: "text"; lines: Line[]; lastLeadsTo?: Row | undefined };

const MARGIN = gap(1);
const SELECTED = span("▌", { tone: "accent" });
const UNREAD = span("•", { tone: "accent", bold: true });

// Most events change one card, so the lines of all others are kept.
const drawn = new WeakMap<Card, Map<number, Line[]>>();

export function renderFrame(model: Model, view: Viewport): Frame {
  const width = Math.max(1, view.width - 2);
  const top = cockpit(model, width);
  const blocks: Block[] = view.help ? [{ type: "text", lines: [[], ...help(model, width)] }] : bodyBlocks(model, width);
  const linesOf = (block: Block): Line[] => {
    if (block.type !== "agent") return block.type === "text" ? block.lines : processLines(block, width);
    return keptLines(block.card, width, view.expand || block.key === view.selected, model.now);
  };
  const room = view.height === undefined ? Infinity : Math.max(0, view.height - top.length - 1);
  const wanted = view.help ? 0 : view.reveal ? revealing(blocks, linesOf, view, room) : view.scroll;
  const scroll = wanted > 0 ? Math.max(0, heightUpTo(blocks, linesOf, wanted + room) - room) : 0;

  const frame: Frame = {
    lines: top.map((line) => [MARGIN, ...line]),
    targets: top.map(() => undefined),
    childPanes: new Map(),
    scroll,
    animated: false,
  };
  const hidden: Record<"above" | "below", Row[]> = { above: [], below: [] };
  let at = -scroll;
  for (const block of blocks) {
    const card = block.type === "agent" ? block.card : undefined;
    const row = block.type === "text" ? undefined : block;
    if (row && card && (at < 0 || at >= room) && needsUser(card)) hidden[at < 0 ? "above" : "below"].push(row);
    if (at >= room) continue;
    const lines = linesOf(block);
    for (let index = Math.max(0, -at); index < Math.min(lines.length, room - at); index++) {
      const spins = index === 0 && card?.status === "running";
      const line = lines[index] as Line;
      const margin = row && row.key === view.selected ? SELECTED : index === 0 && card?.unread ? UNREAD : MARGIN;
      frame.lines.push(spins ? [margin, statusGlyph(card, view.spin), ...line.slice(1)] : [margin, ...line]);
      const childPane =
        card && childPaneAt(card, index - lines.length, view.expand || row?.key === view.selected, model.now);
      if (childPane) frame.childPanes.set(frame.targets.length, childPane);
      frame.targets.push(block.type === "text" && index === lines.length - 1 ? block.lastLeadsTo : row);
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

function bodyBlocks({ agents, groups, now }: Model, width: number): Block[] {
  const body = groups.flatMap((group): Block[] => {
    const { pipeline, rows } = group;
    const lines = [[], groupHeader(group, width), ...(pipeline ? [pipelineLine(pipeline, width, now)] : [])];
    const lastLeadsTo = pipeline && rows.find(({ key }) => key === pipeline.owner?.id);
    return [{ type: "text", lines, lastLeadsTo }, ...rows];
  });
  return agents === 0 ? [{ type: "text", lines: emptyRoom(width) }, ...body] : body;
}

/** The height of all the blocks, or `limit` if they are higher. */
function heightUpTo(blocks: Block[], linesOf: (block: Block) => Line[], limit: number): number {
  let height = 0;
  for (const block of blocks) {
    height += linesOf(block).length;
    if (height >= limit) return limit;
  }
  return height;
}

function keptLines(card: Card, width: number, open: boolean, now: number): Line[] {
  const forms = drawn.getOrInsertComputed(card, () => new Map());
  return forms.getOrInsertComputed(open ? -width : width, () => cardLines(card, { width, open, now }));
}

function revealing(
  blocks: Block[],
  linesOf: (block: Block) => Line[],
  { selected, scroll }: Viewport,
  room: number,
): number {
  let start = 0;
  for (const [index, block] of blocks.entries()) {
    const lines = linesOf(block);
    // The first row of a group brings its header along.
    const above = blocks[index - 1];
    const header = above?.type === "text" ? above.lines.length : 0;
    if (block.type !== "text" && block.key === selected)
      return Math.min(
        start - Math.min(header, Math.max(0, room - lines.length)),
        Math.max(scroll, start + lines.length - room),
      );
    start += lines.length;
  }
  return scroll;
}
