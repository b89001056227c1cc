import type { Fleet } from "../fleet/fleet.ts";
import type { Room } from "../room/room.ts";
import type { Card } from "./card.ts";
import type { Cards } from "./cards.ts";

const VIEWED_MS = 2000;

/** Clears a card's unread mark when the user focuses its pane, or has had its tab before them for a moment. */
export function markCardsRead(cards: Cards, fleet: Fleet, room: Room): void {
  let viewing: { tab: string; timer: Timer } | undefined;

  const markRead = (seen: Card[]): void => {
    const read = (card: Card) =>
      fleet.update(card.agent.id, (agent) => ({ ...agent, readAt: Math.max(Date.now(), agent.raisedAt) }));
    if (seen.length > 0) fleet.write(() => seen.forEach(read));
  };

  const review = (): void => {
    const tab = room.layout?.watched ? room.activeTab : undefined;
    const paneOf = (card: Card) => room.panes.get(card.agent.pane ?? "");
    const unread = tab ? cards.all.filter((card) => card.unread && paneOf(card)?.tab === tab.id) : [];
    if (viewing && viewing.tab !== tab?.id) {
      clearTimeout(viewing.timer);
      viewing = undefined;
    }
    const beside = tab?.zoomed ? [] : unread.filter((card) => !paneOf(card)?.active);
    if (tab && !viewing && beside.length > 0) {
      const ids = new Set(beside.map((card) => card.agent.id));
      const timer = setTimeout(() => {
        viewing = undefined;
        markRead(cards.all.filter((card) => ids.has(card.agent.id)));
        review();
      }, VIEWED_MS);
      viewing = { tab: tab.id, timer };
    }
    markRead(unread.filter((card) => paneOf(card)?.active));
  };

  // Most changes are in other tabs, and need no look at every card.
  fleet.changed.on((agents) => {
    if (agents.some((agent) => cards.of(agent).unread && room.panes.get(agent.pane ?? "")?.tab === room.activeTab?.id))
      review();
  });
  cards.changed.on((change) => change === "urgent" && review());
  room.looked.on(review);
}
