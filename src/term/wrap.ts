import { plainLine } from "./sanitize.ts";
import { clip, span } from "./style.ts";

/** Wraps text to at most `most` lines, the last of which ends with an ellipsis if there was more. */
export function wrap(text: string, width: number, most = Infinity): string[] {
  if (width < 2) return [];
  // However long the text, only a little more than fits is looked at.
  const plain = plainLine(text.slice(0, 8 * width * (most + 1)));
  const lines = Bun.wrapAnsi(plain, width, { hard: true }).split("\n");
  if (lines.length <= most) return lines;
  const last = clip([span(lines.slice(most - 1).join(" "))], width);
  return [...lines.slice(0, most - 1), last.map((part) => part.text).join("")];
}
