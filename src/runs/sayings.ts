import type { Fleet } from "../fleet/fleet.ts";
import type { Store } from "../store/store.ts";
import type { Runs } from "./runs.ts";

export interface Saying {
  seq: number;
  at: number;
  text: string;
}

/** A hook's time is its file's, which can be a little behind the time in an agent's own record. */
const CLOCK_SLACK_MS = 20;
export const PAGE = 200;

/** What agents say, for those who stream it: all of a run, and of any other agent its latest turn. */
export class Sayings {
  constructor(
    private readonly store: Store,
    fleet: Fleet,
    runs: Runs,
  ) {
    fleet.observed.on(({ agent, event }) => {
      if (event.type !== "said" || !event.text) return;
      // A restarted server reads the agent's record again, and with it turns that were forgotten.
      const from = runs.of(agent.id) ? 0 : (fleet.turns.latest(agent.id)?.startedAt ?? Infinity);
      if (event.at + CLOCK_SLACK_MS >= from) this.note(agent.id, event.at, event.text);
    });
    fleet.turns.started.on(({ agent }) => runs.of(agent.id) || this.forget(agent.id));
    fleet.left.on(({ id }) => runs.of(id) || this.forget(id));
    // The hook that ends a turn can be ahead of the record, and a stream must not end without the reply.
    fleet.turns.ended.on(({ agent, turn: { reply, startedAt, endedAt } }) => {
      if (!reply || (agent.ended && !runs.of(agent.id))) return;
      const last = this.last(agent.id);
      if (last && last.at + CLOCK_SLACK_MS >= startedAt && last.text.trim() === reply.trim()) return;
      store.db.query("INSERT INTO sayings VALUES (NULL, ?, ?, 1, ?)").run(agent.id, endedAt, reply);
    });
  }

  after(agent: string, seq: number): Saying[] {
    const sql = `SELECT seq, at, text FROM sayings WHERE agent = ? AND seq > ? ORDER BY seq LIMIT ${PAGE}`;
    return this.store.db.query<Saying, [string, number]>(sql).all(agent, seq);
  }

  last(agent: string): Saying | undefined {
    const sql = "SELECT seq, at, text FROM sayings WHERE agent = ? ORDER BY seq DESC LIMIT 1";
    return this.store.db.query<Saying, [string]>(sql).get(agent) ?? undefined;
  }

  forget(agent: string): void {
    this.store.db.query("DELETE FROM sayings WHERE agent = ?").run(agent);
  }

  private note(agent: string, at: number, text: string): void {
    const { db } = this.store;
    const same = "agent = $agent AND trim(text, ' \n') = trim($text, ' \n')";
    const known = `SELECT seq FROM sayings WHERE ${same} AND (at = $at OR (stand_in AND at + ${CLOCK_SLACK_MS} >= $at))`;
    const confirm = `UPDATE sayings SET stand_in = 0, at = $at WHERE seq = (${known} ORDER BY seq LIMIT 1)`;
    if (db.query(confirm).run({ agent, at, text }).changes > 0) return;
    db.query("INSERT INTO sayings VALUES (NULL, ?, ?, 0, ?)").run(agent, at, text);
  }
}
