import { Emitter } from "../os/emitter.ts";
import type { Schema, Store } from "../store/store.ts";

export const signalsSchema: Schema = {
  feature: "signals",
  migrations: [
    `CREATE TABLE signals (
       id INTEGER PRIMARY KEY AUTOINCREMENT,
       at INTEGER NOT NULL,
       name TEXT NOT NULL,
       source TEXT NOT NULL,
       payload TEXT NOT NULL
     )`,
  ],
};

export interface Signal {
  /** Rises, and is never given twice. */
  id: number;
  at: number;
  /** Words joined by dots, of which the first is its family: `team.stage`. */
  name: string;
  /** The part of RimZ that raised it. */
  source: string;
  payload: Readonly<Record<string, unknown>>;
}

/** The room's durable log of things that have happened. */
export class Signals {
  /** Fires inside the transaction. Listeners only write rows. */
  readonly raised = new Emitter<Signal>();

  constructor(private readonly store: Store) {}

  /** Joins the open transaction, so that a signal is there exactly when its cause is. */
  append(signal: Omit<Signal, "id">): void {
    const { at, name, source, payload } = signal;
    this.store.transaction(() => {
      const insert = this.store.db.query("INSERT INTO signals VALUES (NULL, ?, ?, ?, ?)");
      const { lastInsertRowid } = insert.run(at, name, source, JSON.stringify(payload));
      this.raised.emit({ ...signal, id: Number(lastInsertRowid) });
    });
  }
}
