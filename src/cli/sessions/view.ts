import { basename } from "node:path";
import { formatCount, formatDollars, plural } from "../../term/format.ts";
import { clip, type Line, lineWidth, type Span, span, spread } from "../../term/style.ts";
import { bodyHeight, type Choice, capacity, type LiveRoom, type Manager, shownChoices, shownRooms } from "./manager.ts";

const DIM = { dim: true };
const KEYS = {
  list: "enter attach  n new  / filter  esc quit",
  filter: "enter attach  ↑↓ move  esc close the filter",
  selector: "enter open a room  → go in  ← go up  esc back",
};
const CHOICE_NOTES = { dormant: "stopped room", here: "this directory", child: "" };

/** Exactly as many lines as the screen has, none wider than it. */
export function renderManager(state: Manager): Line[] {
  const { width, height, selector, filtering, notice } = state;
  const { filter, index, top } = selector ?? state.list;
  const [choices, rooms] = [shownChoices(state), shownRooms(state)];
  const count = selector ? choices.length : rooms.length;
  const window = <Item>(items: Item[]): Item[] => items.slice(top, top + capacity(state));
  const items = selector
    ? window(choices).map((choice, at) => choiceLine(choice, top + at === index, width))
    : window(rooms).flatMap((room, at) => [...cardLines(room, top + at === index, width), []]);
  const empty = filter ? "Nothing matches." : "No room is running. Press n to open one.";
  const body = count > 0 ? items : [[span(`  ${empty}`, DIM)]];

  const title = selector
    ? [span(" New room", { bold: true }), span(`  ${selector.listing.path}`, DIM)]
    : [span(" RimZ", { bold: true }), span(`  ${plural(state.rooms.length, "room")}`, DIM)];
  const lines: Line[] = [
    spread(title, count > capacity(state) ? [span(`${index + 1} of ${count} `, DIM)] : [], width),
    filterLine(filter, filtering || selector !== undefined, width),
    [span("─".repeat(width), DIM)],
    ...Array.from({ length: bodyHeight(state) }, (_, row) => body[row] ?? []),
    notice ? [span(` ${notice}`, { tone: "warn" })] : [],
    [span(` ${KEYS[selector ? "selector" : filtering ? "filter" : "list"]}`, DIM)],
  ];
  return lines.slice(0, height).map((line) => clip(line, width));
}

function filterLine(filter: string, isOpen: boolean, width: number): Line {
  if (!isOpen) return [span(" / ", DIM), filter ? span(filter) : span("filter", DIM)];
  // The end of a long text is the part that is being typed.
  const { text, width: used } = span(filter);
  const shown = span(Bun.sliceAnsi(text, Math.max(0, used - (width - 5))));
  return [span(" / ", { tone: "accent" }), shown, span("█", { tone: "accent" })];
}

function marker(selected: boolean): Span {
  return span(selected ? "▌ " : "  ", { tone: "accent" });
}

function cardLines({ root, path, tally }: LiveRoom, selected: boolean, width: number): Line[] {
  const name = span(basename(root) || root, { bold: true, tone: selected ? "accent" : undefined });
  const first = [marker(selected), name, span(`  ${path}`, DIM)];
  if (!tally) return [first, [marker(selected), span("its server does not answer", DIM)]];

  const kinds = tally.kinds.map(([kind, count]) => `${kind} ×${count}`).join("  ");
  const agents = [marker(selected), kinds ? span(kinds) : span("no agents", DIM)];
  const needy = tally.needy > 0 ? [span(`  ● ${tally.needy}`, { tone: "warn", bold: true })] : [];
  const sessions = span(`${plural(tally.sessions, "session")}  `, DIM);
  const tokens = span(`${formatCount(tally.tokens)} tokens  `, DIM);
  const dollars = span(`${tally.costUsd === undefined ? "$–" : formatDollars(tally.costUsd)} `);
  const spare = width - lineWidth([...agents, ...needy]) - 2;
  const metrics = [
    [sessions, tokens, dollars],
    [sessions, dollars],
  ].find((line) => lineWidth(line) <= spare) ?? [dollars];
  // Who needs the user outlasts the counts.
  const left = [...clip(agents, width - lineWidth([...needy, ...metrics]) - 1), ...needy];
  return [first, spread(left, metrics, width)];
}

function choiceLine({ type, label }: Choice, selected: boolean, width: number): Line {
  const name = span(type === "child" ? `  ${label}/` : label, selected ? { bold: true, tone: "accent" } : {});
  const note = span(`${CHOICE_NOTES[type]} `, DIM);
  return spread([marker(selected), name], name.width + note.width + 3 <= width ? [note] : [], width);
}
