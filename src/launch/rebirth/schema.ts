import type { Schema } from "../../store/store.ts";

export const rebirthSchema: Schema = {
  feature: "rebirth",
  migrations: [
    `CREATE TABLE losses (agent TEXT PRIMARY KEY, noted_at INTEGER NOT NULL, parked INTEGER NOT NULL, boot TEXT NOT NULL);
     CREATE TABLE room_sketch (id INTEGER PRIMARY KEY, tabs TEXT NOT NULL)`,
  ],
};
