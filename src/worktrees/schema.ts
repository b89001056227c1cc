import type { Schema } from "../store/store.ts";

export const worktreesSchema: Schema = {
  feature: "worktrees",
  migrations: [
    `CREATE TABLE checkout_holds (
       holder TEXT PRIMARY KEY,
       path TEXT NOT NULL,
       reason TEXT NOT NULL
     );
     CREATE TABLE worktree_cleanups (
       id INTEGER PRIMARY KEY AUTOINCREMENT,
       path TEXT NOT NULL,
       pane TEXT NOT NULL,
       mux_instance TEXT NOT NULL,
       due_at INTEGER NOT NULL
     )`,
  ],
};
