import type { Schema } from "../store/store.ts";

export const messagesSchema: Schema = {
  feature: "messages",
  migrations: [
    // The counts are kept by triggers, so that a list can say how many rows it leaves out without reading them.
    `CREATE TABLE messages (
       seq INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       agent TEXT NOT NULL,
       lane TEXT NOT NULL,
       system INTEGER NOT NULL,
       status TEXT NOT NULL,
       record TEXT NOT NULL
     );
     CREATE INDEX messages_by_agent ON messages (agent, status, system);
     CREATE INDEX messages_by_lane ON messages (lane, status, system);
     CREATE INDEX messages_by_status ON messages (status, system);
     CREATE INDEX messages_by_waiter ON messages (record ->> '$.wait.turn') WHERE record ->> '$.wait.turn' IS NOT NULL;
     CREATE TABLE message_texts (id TEXT PRIMARY KEY, text TEXT NOT NULL);
     CREATE TABLE message_counts (
       agent TEXT NOT NULL,
       lane TEXT NOT NULL,
       system INTEGER NOT NULL,
       status TEXT NOT NULL,
       count INTEGER NOT NULL,
       PRIMARY KEY (agent, lane, system, status)
     ) WITHOUT ROWID;
     CREATE TRIGGER count_new_message AFTER INSERT ON messages BEGIN
       INSERT INTO message_counts VALUES (new.agent, new.lane, new.system, new.status, 1)
         ON CONFLICT DO UPDATE SET count = count + 1;
     END;
     CREATE TRIGGER count_changed_message AFTER UPDATE OF status, agent ON messages
       WHEN (old.status, old.agent) <> (new.status, new.agent) BEGIN
       UPDATE message_counts SET count = count - 1
         WHERE (agent, lane, system, status) = (old.agent, old.lane, old.system, old.status);
       INSERT INTO message_counts VALUES (new.agent, new.lane, new.system, new.status, 1)
         ON CONFLICT DO UPDATE SET count = count + 1;
     END;
     CREATE TABLE composers (agent TEXT PRIMARY KEY, record TEXT NOT NULL)`,
  ],
};
