import { type Card, labelOf } from "../../cards/card.ts";
import { LOOKS } from "../../cards/looks.ts";
import type { Tab, TabName } from "../../mux/multiplexer.ts";

const BY_URGENCY = ["failed", "waiting", "paused", "running", "success"] as const;
const DONE_LAPSES_MS = 5 * 60_000;

/**
 * A tab's name with the mark of its most urgent agent. While agents run in a tab that nobody has named, it is named
 * after them; undefined means that the multiplexer should name it.
 */
export function tabName(
  { name, mark: lastMark, automaticName: automatic }: Pick<Tab, "name" | "mark" | "automaticName">,
  cards: readonly Card[],
  now: number,
): TabName | undefined {
  if (automatic && cards.length === 0) return undefined;
  const given = lastMark && name.endsWith(` ${lastMark}`) ? name.slice(0, -lastMark.length - 1) : name;
  const base = automatic ? [...new Set(cards.map((card) => labelOf(card.agent)))].join("+") : given;
  const current = cards.filter(({ status, since }) => status !== "success" || now - since < DONE_LAPSES_MS);
  const urgent = BY_URGENCY.find((status) => current.some((card) => card.status === status));
  const mark = urgent ? LOOKS[urgent].glyph : "";
  return { text: mark ? `${base} ${mark}` : base, mark, automatic };
}
