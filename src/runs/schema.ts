import type { Schema } from "../store/store.ts";

export const runsSchema: Schema = {
  feature: "runs",
  migrations: [
    `CREATE TABLE runs (
       id TEXT PRIMARY KEY,
       agent TEXT NOT NULL UNIQUE,
       parent TEXT,
       active INTEGER NOT NULL,
       ended_at INTEGER,
       record TEXT NOT NULL
     );
     CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;
     CREATE INDEX runs_by_age ON runs (active, ended_at);
     CREATE TABLE run_texts (id TEXT PRIMARY KEY, prompt TEXT NOT NULL, answer TEXT);
     CREATE TABLE sayings (
       seq INTEGER PRIMARY KEY AUTOINCREMENT,
       agent TEXT NOT NULL,
       at INTEGER NOT NULL,
       stand_in INTEGER NOT NULL,
       text TEXT NOT NULL
     );
     CREATE INDEX sayings_by_agent ON sayings (agent);
     CREATE TABLE idle_stops (agent TEXT PRIMARY KEY, record TEXT NOT NULL)`,
  ],
};
