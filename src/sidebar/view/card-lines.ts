import { adapterFor } from "../../adapters/registry.ts";
import { type Card, contextPercent, contextSeverity, labelOf, modelLabel, reasonOf, taskOf } from "../../cards/card.ts";
import { LOOKS } from "../../cards/looks.ts";
import { type Agent, contextTokens } from "../../fleet/agent.ts";
import { formatAge, formatCount, formatDollars } from "../../term/format.ts";
import { plainLine } from "../../term/sanitize.ts";
import { clip, gap, type Line, lineWidth, type Span, span, spread, type Tone } from "../../term/style.ts";
import { wrap } from "../../term/wrap.ts";
import { childLines } from "./child-lines.ts";
import type { ProcessRow } from "./model.ts";

export interface CardView {
  width: number;
  /** With its statistics and its children. */
  open: boolean;
  now: number;
}

const DIM = { dim: true };
const INDENT = gap(2);
const QUIET_MS = 5 * 60_000;
const SPINNERS = { thinking: "⠁⠂⠄⡀⢀⠠⠐⠈", acting: "⢿⣻⣽⣾⣷⣯⣟⡿", delegating: "⢄⢂⢁⡁⡈⡐⡠", compacting: "▇▆▅▄▃▂▁" };
const METER_TONES: Record<ReturnType<typeof contextSeverity>, Tone> = {
  calm: "cool",
  green: "good",
  yellow: "warn",
  amber: 208,
  red: "alarm",
};

/** `spin` counts frames; without it a working agent has the one still glyph. */
export function statusGlyph(card: Card, spin: number | undefined): Span {
  const { glyph, style } = LOOKS[card.status];
  if (card.status !== "running" || spin === undefined) return span(glyph, style);
  const frames = SPINNERS[card.agent.verdict.phase ?? "acting"];
  return span(frames[spin % frames.length] as string, style);
}

/** The first span of the first line is the status glyph. */
export function cardLines(card: Card, view: CardView): Line[] {
  const { width, open } = view;
  const body = [
    ...description(card, width - 2),
    ...(card.tip ? wrap(`tip: ${card.tip}`, width - 2, 2).map((text) => [span(text, DIM)]) : []),
    ...meter(card, { ...view, width: width - 2 }),
    ...(open ? statistics(card, { ...view, width: width - 2 }) : []),
    ...childLines(card, { ...view, width: width - 2 }),
  ];
  return [identity(card, width), ...body.map((line) => [INDENT, ...clip(line, width - 2)])];
}

export function processLines({ program, commandLine }: ProcessRow, width: number): Line[] {
  const args = commandLine?.slice(program.length) ?? "";
  return [
    clip(
      [commandLine ? span("▸", DIM) : span("○", DIM), gap(1), span(program), span(args.slice(0, 4 * width), DIM)],
      width,
    ),
  ];
}

function identity(card: Card, width: number): Line {
  const { agent, costUsd = 0 } = card;
  const { effort, window } = agent.details;
  const adapter = adapterFor(agent.kind);
  const left = [
    statusGlyph(card, undefined),
    gap(1),
    span(labelOf(agent), { tone: adapter?.color, bold: card.unread }),
  ];
  const cost = costUsd >= 0.005 ? [span(formatDollars(costUsd), { bold: card.unread })] : [];
  const mail = agent.holds?.message ? [span(`✉ ${agent.holds.message}`, { tone: "accent" })] : [];
  const right = [...mail, ...(mail.length > 0 && cost.length > 0 ? [gap(1)] : []), ...cost];
  const facts = card.tracked
    ? [modelLabel(agent), width >= 44 && effort, card.status !== "idle" && window && formatCount(window)]
    : ["not tracked"];
  for (const [index, fact] of facts.entries()) {
    const part = span(` · ${fact}`, DIM);
    const spare = width - lineWidth(left) - lineWidth(right) - 1;
    // The model may be cut short; the others are whole or left out, and never take its place.
    if (fact && (part.width <= spare || (index === 0 && spare >= 9))) left.push(part);
    else if (fact && index === 0) break;
  }
  return spread(left, right, width);
}

function description(card: Card, width: number): Line[] {
  const reason = reasonOf(card);
  if (reason === undefined) {
    const task = card.agent.verdict.phase === "compacting" ? "compacting its context" : taskOf(card.agent);
    return task ? [[span(plainLine(task.slice(0, 4 * width)), { bold: card.unread })]] : [];
  }
  const { ask } = card.agent.verdict;
  const [first = "", ...others] = ask?.kind === "question" ? reason.split("\n") : [reason];
  const more = others.length > 0 ? [span(` +${others.length}`, DIM)] : [];
  const style = { tone: LOOKS[card.asking ? "waiting" : card.status].style.tone, bold: card.unread };
  const lines = wrap(first, width, 2).map((text): Line => [span(text, style)]);
  return lines.map((line, index) =>
    index === lines.length - 1 ? [...clip(line, width - lineWidth(more)), ...more] : line,
  );
}

function age({ activity }: Agent, now: number): Span[] {
  const quiet = now - activity.lastAt;
  return quiet < QUIET_MS
    ? []
    : [span(` ${"◔◑◕●"[Math.min(3, Math.floor(quiet / 1_200_000))]} ${formatAge(quiet)}`, DIM)];
}

function meter(card: Card, { width, now }: CardView): Line[] {
  const { agent } = card;
  const percent = contextPercent(agent);
  if (percent === undefined || (!agent.activity.turn && percent === 0)) return [];
  const tone = METER_TONES[contextSeverity(agent)];
  const loop = card.repeats ? [span(` ⟲ ${card.repeats}`, { tone: "warn" })] : [];
  const right = [span(`${percent.toFixed(1)}%`.padStart(7), DIM), ...loop, ...age(agent, now)];
  const length = Math.max(0, width - 2 - lineWidth(right));
  const filled = Math.min(length, Math.ceil((length * percent) / 100));
  return [
    [
      span(percent > 0 ? "▣ " : "▢ ", { tone }),
      span("━".repeat(filled), { tone }),
      span("─".repeat(length - filled), DIM),
      ...right,
    ],
  ];
}

function statistics({ agent }: Card, { width }: CardView): Line[] {
  const { context } = agent.details;
  const figures = [
    ["▤", contextTokens(agent)],
    ["◌", context?.cacheRead],
    ["◍", context?.cacheWrite],
    ["↘", context?.input],
    ["↗", context?.output],
    ["↻", agent.activity.compactions],
  ] as const;
  const line: Span[] = [];
  for (const [glyph, count] of figures) {
    const part = span(`${line.length > 0 ? " " : ""}${glyph} ${formatCount(count ?? 0)}`, DIM);
    if (count && lineWidth(line) + part.width <= width) line.push(part);
  }
  return line.length > 0 ? [line] : [];
}
