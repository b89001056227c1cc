import type { Schema } from "../store/store.ts";

export const teamsSchema: Schema = {
  feature: "teams",
  migrations: [
    `CREATE TABLE cohorts (
       id TEXT PRIMARY KEY,
       active INTEGER NOT NULL,
       launched_at INTEGER NOT NULL,
       record TEXT NOT NULL
     );
     CREATE INDEX cohorts_active ON cohorts (launched_at) WHERE active = 1;
     CREATE TABLE board_edits (id INTEGER PRIMARY KEY, record TEXT NOT NULL)`,
  ],
};
