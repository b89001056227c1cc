import type { Fleet } from "../fleet/fleet.ts";
import { pidExists } from "../os/process.ts";
import type { Message } from "./message.ts";
import type { Queue } from "./queue.ts";
import { replyTo } from "./replies.ts";

/** An agent is held in its turn until another has done `what`. */
export interface Wait {
  waiter: string;
  awaited: string;
  what: string;
  pid?: number | undefined;
}

/** Finds the waits between agents that could never end. Of those in a circle, the youngest is refused. */
export class Deadlocks {
  /** Waits for an agent's end of turn. Each is made again after a restart, so none is stored. */
  private readonly joins = new Set<Wait & { turn: number | undefined }>();

  constructor(
    private readonly queue: Queue,
    private readonly fleet: Fleet,
  ) {}

  /** Counts these waits for as long as `waiting` runs. */
  async during<Result>(waits: Wait[], waiting: () => Promise<Result>): Promise<Result> {
    const joins = waits.map((wait) => ({ ...wait, turn: this.fleet.turns.current(wait.waiter) }));
    for (const join of joins) this.joins.add(join);
    try {
      return await waiting();
    } finally {
      for (const join of joins) this.joins.delete(join);
    }
  }

  /** The older wait that keeps this message's reply from ever coming. */
  ofReply(message: Message): Wait | undefined {
    const { sender, agent = "", id, order } = message;
    const isAwaited = this.queue.awaited().some((each) => each.id === id);
    return sender.origin === "agent" && isAwaited ? this.closing(sender.id, agent, order) : undefined;
  }

  /** The wait by which `awaited`, maybe through others, already waits for `waiter`. */
  closing(waiter: string, awaited: string, olderThan = Infinity): Wait | undefined {
    const { queue, fleet } = this;
    const replies = queue.awaited().flatMap((message): Wait[] => {
      const { id, sender, agent = "", wait, order } = message;
      const isOver = order > olderThan || Date.now() >= (wait?.deadline ?? Infinity) || replyTo(message, fleet);
      if (sender.origin !== "agent" || isOver) return [];
      return [{ waiter: sender.id, awaited: agent, what: `your own reply to ${id}`, pid: wait?.pid }];
    });
    const joins = [...this.joins].filter(
      ({ waiter, turn }) => turn !== undefined && turn === fleet.turns.current(waiter),
    );
    const waits = [...replies, ...joins].filter(({ pid }) => pid === undefined || pidExists(pid));
    const reached = new Set([awaited]);
    for (const agent of reached) {
      for (const wait of waits.filter((each) => each.waiter === agent)) {
        if (wait.awaited === waiter) return wait;
        reached.add(wait.awaited);
      }
    }
    return undefined;
  }
}
