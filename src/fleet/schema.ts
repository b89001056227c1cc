import type { Schema } from "../store/store.ts";

/** All that an address can match in an agent's row. It is indexed, so that a search reads no records. */
export const ADDRESS_WORDS = `lower(id || ' ' || kind || '-' || ordinal || ' ' || pet_name || ' ' ||
  json_extract(record, '$.name', '$.role', '$.profile', '$.session', '$.lane', '$.cwd', '$.pane'))`;

export const fleetSchema: Schema = {
  feature: "fleet",
  migrations: [
    `CREATE TABLE agents (
       id TEXT PRIMARY KEY,
       kind TEXT NOT NULL,
       ordinal INTEGER NOT NULL,
       pet_name TEXT NOT NULL,
       ended_at INTEGER,
       record TEXT NOT NULL
     );
     CREATE INDEX agents_by_ordinal ON agents (kind, ordinal);
     CREATE INDEX agents_by_name ON agents (pet_name);
     CREATE INDEX agents_by_launch ON agents (record ->> '$.launch.id', ended_at) WHERE ended_at IS NOT NULL;
     CREATE INDEX agents_by_checkout ON agents (record ->> '$.team.checkout', ended_at) WHERE ended_at IS NOT NULL;
     CREATE INDEX agents_by_lane ON agents (record ->> '$.lane', ended_at) WHERE ended_at IS NOT NULL;
     CREATE INDEX agents_by_words ON agents (ended_at, ${ADDRESS_WORDS}) WHERE ended_at IS NOT NULL;
     CREATE INDEX agents_by_end ON agents (ended_at);
     CREATE TABLE status_changes (
       agent TEXT NOT NULL,
       at INTEGER NOT NULL,
       status TEXT NOT NULL,
       source TEXT,
       cause TEXT
     );
     CREATE INDEX status_changes_by_agent ON status_changes (agent);
     CREATE TABLE unclaimed_reports (
       kind TEXT NOT NULL,
       session TEXT NOT NULL,
       at INTEGER NOT NULL,
       stored_at INTEGER NOT NULL,
       report TEXT NOT NULL
     );
     CREATE INDEX unclaimed_by_age ON unclaimed_reports (stored_at)`,
    `CREATE TABLE turns (
       id INTEGER PRIMARY KEY,
       agent TEXT NOT NULL,
       started_at INTEGER NOT NULL,
       ended_at INTEGER,
       outcome TEXT,
       error TEXT,
       replied_at INTEGER NOT NULL DEFAULT 0,
       reply TEXT
     );
     CREATE INDEX turns_by_agent ON turns (agent);
     CREATE INDEX turns_under_way ON turns (agent) WHERE outcome IS NULL`,
  ],
};
