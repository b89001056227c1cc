import { LOOKS } from "../../cards/looks.ts";
import type { Status } from "../../fleet/status.ts";
import { formatDollars, plural } from "../../term/format.ts";
import { clip, gap, type Line, lineWidth, type Span, span, spread } from "../../term/style.ts";
import { wrap } from "../../term/wrap.ts";
import type { Model } from "./model.ts";

const DIM = { dim: true };

export function cockpit(model: Model, width: number): Line[] {
  const name = [span("⌘ ", { tone: "accent" }), span(model.name, { bold: true })];
  const path = span(model.path, DIM);
  const cost = model.costUsd === undefined ? [] : [span(formatDollars(model.costUsd))];
  return [
    spread(name, lineWidth(name) + path.width + 2 <= width ? [path] : [], width),
    spread([span("¤ ", DIM), span(plural(model.agents, "agent"))], cost, width),
    [span("─".repeat(width), DIM)],
    ...(model.agents > 0 ? [buckets(model.counts, width)] : []),
    ...model.alerts.flatMap(({ text, fix }) => [
      ...wrap(`⚠ ${text}`, width, 4).map((line) => [span(line, { tone: "warn" })]),
      ...wrap(fix, width, 3).map((line) => [span(line, DIM)]),
    ]),
  ];
}

function buckets(counts: Model["counts"], width: number): Line {
  const entries = Object.entries(counts) as [Status, number][];
  const attempt = (shown: typeof entries, inside: string, between: number): Span[] =>
    shown.flatMap(([status, count], index) => [
      gap(index > 0 ? between : 0),
      span(`${LOOKS[status].glyph}${inside}${count}`, count > 0 ? LOOKS[status].style : DIM),
    ]);
  const nonZero = entries.filter(([, count]) => count > 0);
  const attempts = [attempt(entries, " ", 2), attempt(entries, " ", 1), attempt(nonZero, " ", 1)];
  return attempts.find((line) => lineWidth(line) <= width) ?? clip(attempt(nonZero, "", 1), width);
}

export function emptyRoom(width: number): Line[] {
  const say = (text: string): Line[] => wrap(text, width).map((line) => [span(line, DIM)]);
  const command = (text: string): Line => clip([gap(width > 22 ? 2 : 0), span(text, { tone: "accent" })], width);
  return [
    ...say("No agents yet. Type in the shell:"),
    command("rimz agents claude"),
    command("rimz agents codex"),
    ...say("or just claude or codex."),
  ];
}

export function footer({ focusKey }: Model, focused: boolean, width: number): Line {
  const hint = focused || !focusKey ? "? for help" : `${focusKey}, then ? for help`;
  return spread([], [span(hint.length <= width ? hint : "? for help", DIM)], width);
}

const KEYS = [
  ["j k", "select"],
  ["Enter", "go there"],
  ["n N", "next, previous that needs you"],
  ["q Esc", "back to work"],
  ["click", "go there"],
  ["wheel", "scroll"],
];

export function help({ focusKey }: Model, width: number): Line[] {
  const entry = (label: Span, column: number, meaning: string): Line[] =>
    wrap(meaning, width - column).map((text, index) => [
      ...(index === 0 ? [label, gap(column - label.width)] : [gap(column)]),
      span(text),
    ]);
  const keys = [...KEYS, ...(focusKey ? [[focusKey, "in and out of here"]] : [])];
  const column = Math.max(...keys.map(([key = ""]) => key.length)) + 2;
  return [
    [span("Keys", { bold: true })],
    ...keys.flatMap(([key = "", meaning = ""]) => entry(span(key, { tone: "accent" }), column, meaning)),
    [],
    [span("Cards", { bold: true })],
    ...Object.values(LOOKS).flatMap(({ glyph, word, style }) => entry(span(glyph, style), 2, word)),
    ...entry(span("•", { tone: "accent" }), 2, "unread"),
    ...entry(span("▣", { tone: "cool" }), 2, "context in use"),
    [],
    [span("Any key closes this.", DIM)],
  ].map((line) => clip(line, width));
}
