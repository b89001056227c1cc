import type { Database } from "bun:sqlite";
import type { Agent } from "./agent.ts";

/** As the server last saved them, for those who cannot count on it to answer. */
export function storedAgents(db: Database, { withEnded = false } = {}): Agent[] {
  const rows = db
    .query(`SELECT record FROM agents ${withEnded ? "" : "WHERE ended_at IS NULL"} ORDER BY rowid`)
    .values();
  return rows.map(([record]) => JSON.parse(record as string));
}
