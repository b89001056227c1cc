import type { Room } from "../room/room.ts";
import type { Spool } from "../spool/spool.ts";
import { Courier } from "./courier.ts";
import { Deadlocks } from "./deadlocks.ts";
import { Keyboard } from "./keyboard.ts";
import { Queue } from "./queue.ts";
import { queueMethods } from "./queue-methods.ts";
import { Receipts } from "./receipts.ts";
import { type Parts, sendMethods } from "./send-methods.ts";

/** Joins the queue to the fleet that it listens to and the panes that it types into. */
export function messageServices(below: Omit<Parts, "queue" | "courier" | "deadlocks"> & { room: Room; spool: Spool }) {
  const { store, fleet, room, spool, settings, waits } = below;
  const queue = new Queue(store, fleet);
  const receipts = new Receipts(queue, fleet);
  const keyboard = new Keyboard(room);
  const isAttended = (id: string): boolean => {
    const pane = room.panes.get(id);
    return room.layout?.attached === true && pane?.active === true && pane.tab === room.activeTab?.id;
  };
  const hooks = { catchUp: () => spool.drain(), mayHaveMissed: (since: number) => spool.mayHaveMissed(since) };
  const courier = new Courier(
    { queue, fleet, receipts, keyboard, isAttended, ...hooks, config: () => settings.config },
    store,
  );
  courier.stepped.on(() => waits.lookAgain());
  const deadlocks = new Deadlocks(queue, fleet);
  const parts = { ...below, queue, courier, deadlocks };
  return { queue, receipts, keyboard, courier, deadlocks, methods: { ...sendMethods(parts), ...queueMethods(parts) } };
}
