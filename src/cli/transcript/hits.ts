import { gap, type Line, span } from "../../term/style.ts";
import type { Shown } from "../../transcript/services.ts";
import { excerptOf, termsOf } from "../../transcript/words.ts";
import { headOf } from "./format.ts";

/** What a search found, each with the part of its text that matches. */
export function hitsOf(found: Shown[], search: string, zone?: string) {
  const terms = termsOf(search);
  const hits = found.map(({ passage = "", ...entry }) => ({
    entry,
    excerpt: excerptOf(Bun.stripANSI(passage), terms),
  }));
  return {
    json: () => hits.map(({ entry, excerpt }) => ({ ...entry, match: excerpt.map(({ text }) => text).join("") })),
    lines: (): Line[] =>
      hits.flatMap(({ entry, excerpt }) => [
        [...headOf(entry, zone), span(`  #${entry.channel}`, { dim: true })],
        [gap(2), ...excerpt.map(({ text, matches }) => span(text, matches ? { tone: "warn", bold: true } : {}))],
      ]),
  };
}
