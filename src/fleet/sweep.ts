import type { Database } from "bun:sqlite";
import type { Store } from "../store/store.ts";

/** The event log is the agents' changes of status. This is one of them as a line of an archive. */
const LINE = "json_object('agent', agent, 'at', at, 'status', status, 'source', source, 'cause', cause) || char(10)";
const READ_ROWS = 5000;
const DROP_ROWS = 250;

/** `bytes` is their size as lines, and `through` the last one's row. */
export function measureEvents(db: Database): { count: number; bytes: number; through: number } {
  const sql = `SELECT count(*) AS count, total(length(CAST(${LINE} AS BLOB))) AS bytes, ifnull(max(rowid), 0) AS through
    FROM status_changes`;
  return db.query(sql).get() as ReturnType<typeof measureEvents>;
}

/** Oldest first, many lines at a time. */
export function* eventLines(db: Database, through: number): Generator<string> {
  const page = db.query(`SELECT ${LINE} FROM status_changes WHERE rowid > ? AND rowid <= ? ORDER BY rowid`);
  for (let after = 0; after < through; after += READ_ROWS)
    yield page.values(after, Math.min(through, after + READ_ROWS)).join("");
}

/** In short steps. An emptied table numbers its rows afresh, so the time keeps a repeated call from newer ones. */
export async function dropEvents(store: Store, { through, before }: { through: number; before: number }) {
  const drop = store.db.query(
    `DELETE FROM status_changes
     WHERE rowid IN (SELECT rowid FROM status_changes WHERE rowid <= ? AND at <= ? LIMIT ${DROP_ROWS})`,
  );
  while (store.transaction(() => drop.run(through, before).changes) > 0) await new Promise(setImmediate);
}
