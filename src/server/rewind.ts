import type { Fleet } from "../fleet/fleet.ts";
import type { Queue } from "../messages/queue.ts";
import { log } from "../os/log.ts";
import type { Runs } from "../runs/runs.ts";
import type { Spool } from "../spool/spool.ts";
import type { Store } from "../store/store.ts";

interface Parts {
  store: Store;
  spool: Spool;
  fleet: Fleet;
  queue: Queue;
  runs: Runs;
}

/** The kernel's clock for files runs a tick behind. */
const SLACK_MS = 100;
/** Hooks race, so a report can be somewhat older than the one before it. */
const RACE_MS = 3000;
/** The fields that say when something happened, and the ends of short waits. What the user has scheduled stays. */
const TIME_FIELD = /^(at|since|until|pacedUntil|\w+At|\w+Since)$/;

function withTimes<Value>(value: Value, change: (at: number) => number): Value {
  const revive = (key: string, at: unknown) => (typeof at === "number" && TIME_FIELD.test(key) ? change(at) : at);
  return JSON.parse(JSON.stringify(value), revive);
}

/** Moves the times that are not before `to` to just before it, and keeps their order. */
export function rewound<Value>(value: Value, to: number): Value {
  const times = new Set<number>();
  withTimes(value, (at) => times.add(at).size);
  const moved = new Map<number, number>();
  let latest = to;
  for (const at of [...times].sort((a, b) => b - a)) {
    latest = Math.min(at, latest - 1);
    moved.set(at, latest);
  }
  return withTimes(value, (at) => moved.get(at) ?? at);
}

/**
 * Mends the room when the machine's clock is set back. Facts are weighed by their times, so each new one would pass for
 * late, and no status would change until the clock had caught up.
 */
export class Rewinder {
  /** The latest time that a record can hold. */
  private latest = 0;
  private lastReportAt = 0;

  constructor(private readonly parts: Parts) {
    const { fleet, queue } = parts;
    for (const { id, activity, since } of fleet.live.values()) {
      const written = queue.openFor(id).map(({ updatedAt }) => updatedAt);
      this.latest = Math.max(this.latest, activity.lastAt, since, ...written);
      for (const fact of [activity.turn?.started, activity.turn?.outcome])
        if (fact?.source === "hook") this.lastReportAt = Math.max(this.lastReportAt, fact.at);
    }
    fleet.observed.on(({ event }) => this.note(event.at));
    queue.changed.on(({ updatedAt }) => this.note(updatedAt));
  }

  /** Comes before a report is applied. Its time tells also of a step that the clock has made up for since. */
  beforeReport(at: number): void {
    if (this.isSetBack() || at < this.lastReportAt - RACE_MS) this.rewind(Math.min(at, Date.now()));
    this.lastReportAt = at;
  }

  /** For the facts that come by no hook. */
  check(): void {
    // Reports first, since one that is waiting is older than the present.
    if (this.isSetBack() && !this.parts.spool.drain() && this.isSetBack()) this.rewind(Date.now());
    this.note(Date.now());
  }

  private note(at: number): void {
    this.latest = Math.max(this.latest, at);
  }

  private isSetBack(): boolean {
    return Date.now() < this.latest - SLACK_MS;
  }

  private rewind(to: number): void {
    const { store, fleet, queue, runs } = this.parts;
    const before = {
      agents: [...fleet.live.values()],
      messages: queue.recipients.flatMap((id) => queue.openFor(id)),
      runs: Array.from(runs.active.values(), ({ agent, endedAt, usage }) => ({ agent, endedAt, usage })),
      turns: Array.from(fleet.live.keys(), (id) => fleet.turns.latest(id)).filter((turn) => turn !== undefined),
    };
    const after = rewound(before, to);
    const changed = <Row>(rows: Row[], old: Row[]): Row[] => rows.filter((row, at) => !Bun.deepEquals(row, old[at]));
    fleet.write(() => {
      // A reply finds its turn by its time.
      const update = store.db.query("UPDATE turns SET started_at = ?, replied_at = min(replied_at, ?) WHERE id = ?");
      for (const { id, startedAt } of after.turns) update.run(startedAt, to - 1, id);
      for (const agent of changed(after.agents, before.agents)) fleet.update(agent.id, () => agent);
      for (const message of changed(after.messages, before.messages)) queue.change(message.id, message);
      for (const { agent, ...times } of changed(after.runs, before.runs)) runs.change(agent, times);
    });
    log("the clock was set back");
    this.latest = Date.now();
    this.lastReportAt = Math.min(this.lastReportAt, to);
  }
}
