import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Receipts } from "../messages/receipts.ts";
import { Emitter } from "../os/emitter.ts";
import { log } from "../os/log.ts";
import type { Store } from "../store/store.ts";
import type { Closer } from "./closer.ts";
import type { Runs } from "./runs.ts";

export interface IdleStop {
  afterMs: number;
  askedAt: number;
  /** The prompt of its launch is still to be reported, and is no new one. */
  awaitsFirstPrompt: boolean;
  stopping?: boolean;
}

interface Parts {
  store: Store;
  fleet: Fleet;
  receipts: Receipts;
  runs: Runs;
  closer: Closer;
}

/** Stops agents once they have rested for a while with nothing owed. */
export class IdleStops {
  /** Fires after the commit, with the agent's id. */
  readonly changed = new Emitter<string>();
  private readonly pending: Map<string, IdleStop>;
  private readonly busyAt = new Map<string, number>();
  private readonly underWay = new Set<string>();

  constructor(private readonly parts: Parts) {
    const rows = parts.store.db.query("SELECT agent, record FROM idle_stops").values() as [string, string][];
    this.pending = new Map(rows.map(([agent, record]) => [agent, JSON.parse(record)]));
    parts.fleet.left.on(({ id }) => this.pending.get(id)?.stopping || this.save(id, undefined));
    parts.receipts.prompted.on(({ agent, at, messages, typed }) => {
      const stop = this.pending.get(agent.id);
      if (!stop || stop.stopping) return;
      const isSent = messages.some(({ sender, enqueuedAt }) => sender.origin === "human" && enqueuedAt > stop.askedAt);
      if (typed !== undefined && stop.awaitsFirstPrompt) this.save(agent.id, { ...stop, awaitsFirstPrompt: false });
      else if (isSent || (typed !== undefined && at > stop.askedAt)) this.save(agent.id, undefined);
    });
  }

  of(agent: string): IdleStop | undefined {
    return this.pending.get(agent);
  }

  /** With no duration, withdraws the request. */
  set({ id, launch, firstPrompt, leftSession }: Agent, afterMs: number | undefined): void {
    const awaitsFirstPrompt = launch?.prompted === true && firstPrompt === undefined && leftSession === undefined;
    this.save(id, afterMs === undefined ? undefined : { afterMs, askedAt: Date.now(), awaitsFirstPrompt });
  }

  tick(): void {
    const now = Date.now();
    for (const [id, stop] of this.pending) {
      const agent = this.parts.fleet.record(id);
      if (!agent || this.underWay.has(id)) continue;
      if (!this.isAtRest(agent, stop)) this.busyAt.set(id, now);
      const restsSince = Math.max(agent.since, stop.askedAt, this.busyAt.get(id) ?? 0);
      if (stop.stopping || now >= restsSince + stop.afterMs) this.stop(agent, stop);
    }
  }

  private isAtRest({ id, verdict: { status }, holds = {}, activity }: Agent, stop: IdleStop): boolean {
    if (Object.keys(holds).length > 0 || (stop.awaitsFirstPrompt && !activity.turn)) return false;
    if (this.parts.runs.active.get(id)?.status === "running") return false;
    return status === "idle" || status === "success" || status === "failed";
  }

  private async stop(agent: Agent, stop: IdleStop): Promise<void> {
    this.underWay.add(agent.id);
    this.save(agent.id, { ...stop, stopping: true });
    await this.parts.closer.stop(agent, "stopped when idle").catch((error) => log("could not stop an agent", error));
    this.save(agent.id, undefined);
    this.underWay.delete(agent.id);
  }

  private save(agent: string, stop: IdleStop | undefined): void {
    const { store } = this.parts;
    if (stop) {
      this.pending.set(agent, stop);
      store.db.query("INSERT OR REPLACE INTO idle_stops VALUES (?, ?)").run(agent, JSON.stringify(stop));
    } else {
      if (!this.pending.delete(agent)) return;
      this.busyAt.delete(agent);
      store.db.query("DELETE FROM idle_stops WHERE agent = ?").run(agent);
    }
    store.afterCommit(() => this.changed.emit(agent));
  }
}
