import { type Card, labelOf } from "../../cards/card.ts";
import { LOOKS } from "../../cards/looks.ts";
import type { Tab } from "../../mux/multiplexer.ts";

const BY_URGENCY = ["failed", "waiting", "paused", "running", "success"] as const;
const MARK = new RegExp(` [${BY_URGENCY.map((status) => LOOKS[status].glyph).join("")}]$`);
const DONE_LAPSES_MS = 5 * 60_000;

/**
 * A tab's name with the mark of its most urgent agent. While agents run in a tab that nobody has named, it is named
 * after them; undefined means that the multiplexer should name it.
 */
export function tabName(
  tab: Pick<Tab, "name" | "automaticName">,
  cards: readonly Card[],
  now: number,
): string | undefined {
  if (tab.automaticName && cards.length === 0) return undefined;
  const base = tab.automaticName
    ? [...new Set(cards.map((card) => labelOf(card.agent)))].join("+")
    : tab.name.replace(MARK, "");
  const current = cards.filter(({ status, since }) => status !== "success" || now - since < DONE_LAPSES_MS);
  const urgent = BY_URGENCY.find((status) => current.some((card) => card.status === status));
  return urgent ? `${base} ${LOOKS[urgent].glyph}` : base;
}
