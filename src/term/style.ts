import { plainText } from "./sanitize.ts";

// The terminal's own palette, which its user has already made readable on their background.
const TONES = { good: 32, warn: 33, alarm: 31, accent: 36, cool: 34, meta: 35 } as const;

/** A role in the palette, or one of the 256 numbered colours. */
export type Tone = keyof typeof TONES | number;

export interface Style {
  tone?: Tone | undefined;
  bold?: boolean | undefined;
  dim?: boolean | undefined;
}

export interface Span extends Style {
  readonly text: string;
  readonly width: number;
}

export type Line = readonly Span[];

/** How much a destination takes: `attributes` is bold and dim without colours, as under `NO_COLOR`. */
export type Styling = "color" | "attributes" | "none";

/** With no letter of their own, these would join the span before, and change its width. */
const LOOSE_MARKS = /^[\p{Grapheme_Extend}\p{Join_Control}]+/u;

/** The one way into a styled line, so that no text can reach a terminal with its escapes. */
export function span(text: string, style: Style = {}): Span {
  const safe = /^[ -~]*$/.test(text)
    ? text
    : plainText(text)
        .replace(/[\n\t]/g, " ")
        .replace(LOOSE_MARKS, "");
  return { ...style, text: safe, width: Bun.stringWidth(safe) };
}

export function gap(width: number): Span {
  return span(" ".repeat(Math.max(0, width)));
}

export function lineWidth(line: Line): number {
  let width = 0;
  for (const part of line) width += part.width;
  return width;
}

/** Cuts a line to a width, ending it with an ellipsis where something was lost. */
export function clip(line: Line, width: number): Line {
  if (lineWidth(line) <= width) return line;
  const kept: Span[] = [];
  let room = width - 1;
  for (const part of line) {
    if (room < 0) break;
    if (part.width <= room) {
      kept.push(part);
    } else {
      let text = Bun.sliceAnsi(part.text, 0, room);
      // A wide character that straddles the edge is included by the slice.
      if (Bun.stringWidth(text) > room) text = Bun.sliceAnsi(part.text, 0, room - 1);
      kept.push(span(`${text}…`, part));
    }
    room -= part.width;
  }
  return kept;
}

/** A line of exactly `width`, with `right` at its end. The left part gives way first. */
export function spread(left: Line, right: Line, width: number): Line {
  const end = clip(right, width);
  const start = clip(left, Math.max(0, width - lineWidth(end) - (end.length > 0 ? 1 : 0)));
  return [...start, gap(width - lineWidth(start) - lineWidth(end)), ...end];
}

export function renderLine(line: Line, styling: Styling): string {
  let text = "";
  for (const part of line) {
    const codes = styling === "none" ? "" : styleCodes(part, styling === "color");
    text += codes ? `\x1b[${codes}m${part.text}\x1b[m` : part.text;
  }
  return text;
}

function styleCodes({ tone, bold, dim }: Style, color: boolean): string {
  const hue = !color || tone === undefined ? "" : typeof tone === "number" ? `;38;5;${tone}` : `;${TONES[tone]}`;
  return `${bold ? ";1" : ""}${dim ? ";2" : ""}${hue}`.slice(1);
}
