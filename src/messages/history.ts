import type { Store } from "../store/store.ts";
import type { Message, MessageStatus } from "./message.ts";

export interface Scope {
  agent?: string | undefined;
  lane?: string | undefined;
}

export interface Filter {
  statuses: readonly MessageStatus[];
  system: boolean;
  /** Zero for all. */
  limit: number;
  /** How many characters of each text are wanted; all, if left out. */
  textLength?: number | undefined;
}

/** The newest messages that match, and how many of the scope's are left out. Its time does not grow with the history. */
export function listMessages({ db }: Store, { agent, lane }: Scope, filter: Filter) {
  const [scope, ...values] = agent ? ["agent = ?", agent] : lane ? ["lane = ?", lane] : ["1"];
  const sql = `SELECT status, system, sum(count) AS count FROM message_counts WHERE ${scope} GROUP BY 1, 2`;
  const groups = db.query<{ status: MessageStatus; system: number; count: number }, string[]>(sql).all(...values);
  const limit = filter.limit || -1;
  // Each group is one range of an index, which SQLite reads backwards and stops.
  const newest = db.query(
    `SELECT seq FROM messages WHERE ${scope} AND status = ? AND system = ? ORDER BY seq DESC LIMIT ?`,
  );
  const wanted = groups
    .filter(({ status, system }) => filter.statuses.includes(status) && (filter.system || !system))
    .flatMap(({ status, system }) => newest.values(...values, status, system, limit).flat() as number[])
    .sort((a, b) => b - a)
    .slice(0, filter.limit || undefined);
  const rows = db
    .query<{ record: string; text: string }, [number, string]>(
      `SELECT record, substr(text, 1, ?) AS text FROM messages JOIN message_texts USING (id)
       WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC`,
    )
    .all(filter.textLength ?? 2 ** 30, JSON.stringify(wanted));
  return {
    rows: rows.map(({ record, text }) => ({ message: JSON.parse(record) as Message, text })),
    hidden: groups.reduce((sum, { count }) => sum + count, 0) - rows.length,
  };
}
