import type { Schema, Store } from "../store/store.ts";

export const callsSchema: Schema = {
  feature: "calls",
  migrations: ["CREATE TABLE calls (id TEXT PRIMARY KEY, at INTEGER NOT NULL, decision TEXT NOT NULL)"],
};

const KEEP_MS = 3_600_000;

/**
 * Makes a mutating call's decision once. `decide` writes its rows in the transaction that stores its result,
 * so a retry after a crash either finds all of it, and gets `repeated`, or none.
 */
export function decideOnce<Decision>(
  store: Store,
  id: string,
  decide: () => Decision,
): { decision: Decision; repeated: boolean } {
  return store.transaction(() => {
    const known = store.db.query<{ decision: string }, [string]>("SELECT decision FROM calls WHERE id = ?").get(id);
    if (known) return { decision: JSON.parse(known.decision), repeated: true };
    const decision = decide();
    store.db.query("DELETE FROM calls WHERE at < ?").run(Date.now() - KEEP_MS);
    store.db.query("INSERT INTO calls VALUES (?, ?, ?)").run(id, Date.now(), JSON.stringify(decision));
    return { decision, repeated: false };
  });
}
