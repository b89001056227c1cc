import type { Cards } from "../../cards/cards.ts";
import type { Room } from "../../room/room.ts";
import { tabName } from "../view/tab-name.ts";

/** Each rename redraws every client's status line, so a busy room's are gathered. */
const GATHER_MS = 150;

export function markTabs(room: Room, cards: Cards): void {
  let pending = false;

  const mark = async (): Promise<void> => {
    const byTab = Map.groupBy(cards.all, (card) => room.panes.get(card.agent.pane ?? "")?.tab);
    const renames = (room.layout?.tabs ?? []).map((tab) => {
      const name = tabName(tab, byTab.get(tab.id) ?? [], Date.now());
      const wanted = { name: name?.text ?? tab.name, mark: name?.mark ?? "", standIn: name?.automatic ?? false };
      if (wanted.name === tab.name && wanted.mark === tab.mark && wanted.standIn === tab.standIn) return undefined;
      const renamed = room.session.nameTab(tab, name);
      // Our own renames bring no new listing.
      Object.assign(tab, wanted);
      return renamed;
    });
    // A tab may have closed since the listing.
    await Promise.allSettled(renames);
  };

  const schedule = (): void => {
    if (pending) return;
    pending = true;
    setTimeout(() => {
      pending = false;
      room.inTurn(mark);
    }, GATHER_MS);
  };
  cards.changed.on(schedule);
  room.looked.on(schedule);
}
