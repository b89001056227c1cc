import type { Schema } from "../store/store.ts";

export const transcriptSchema: Schema = {
  feature: "transcript",
  migrations: [
    // A list is the entries of one scope. Each knows its place in it, so that a count is one lookup.
    `CREATE TABLE transcript_entries (
       id INTEGER PRIMARY KEY,
       key TEXT NOT NULL UNIQUE,
       filed_at INTEGER NOT NULL,
       kind TEXT NOT NULL,
       agent TEXT,
       turn INTEGER,
       lists TEXT NOT NULL,
       record TEXT NOT NULL
     );
     CREATE INDEX transcript_by_time ON transcript_entries (filed_at);
     CREATE INDEX transcript_prompts ON transcript_entries (turn) WHERE kind = 'prompt';
     CREATE INDEX transcript_asks ON transcript_entries (agent) WHERE kind = 'ask';
     CREATE TABLE transcript_pieces (id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, text TEXT NOT NULL);
     CREATE INDEX transcript_pieces_by_entry ON transcript_pieces (entry);
     CREATE TABLE transcript_lists (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, length INTEGER NOT NULL);
     CREATE TABLE transcript_places (
       list INTEGER NOT NULL,
       entry INTEGER NOT NULL,
       place INTEGER NOT NULL,
       PRIMARY KEY (list, entry)
     ) WITHOUT ROWID;
     CREATE TABLE transcript_silent_turns (
       agent TEXT NOT NULL,
       started_at INTEGER NOT NULL,
       turn INTEGER NOT NULL,
       PRIMARY KEY (agent, started_at, turn)
     ) WITHOUT ROWID`,
    // Without an index for its length, a prefix query reads all its matches before it gives the first.
    // Segments are merged by `SearchIndex` in small steps, since SQLite's own steps are too long for the loop.
    `CREATE VIRTUAL TABLE transcript_words USING fts5 (
       words, content = '', columnsize = 0, detail = none, tokenize = ascii, prefix = '3 4 5 6 7 8 9 10 11 12'
     );
     INSERT INTO transcript_words (transcript_words, rank) VALUES ('automerge', 0), ('crisismerge', 500), ('usermerge', 8);
     CREATE TABLE transcript_indexed (piece INTEGER NOT NULL);
     INSERT INTO transcript_indexed VALUES (0)`,
  ],
};
