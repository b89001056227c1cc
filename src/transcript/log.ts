import { Emitter } from "../os/emitter.ts";
import type { Store } from "../store/store.ts";
import { type Entry, piecesOf } from "./entry.ts";

export interface Draft extends Omit<Entry, "id"> {
  /** Names the fact behind it, so that one which is read again adds nothing. */
  key: string;
  text: string;
  /** The scopes that show it. */
  scopes: readonly string[];
  /** Whose prompt or ask it is, and in which turn. */
  agent?: string | undefined;
  turn?: number | undefined;
}

const PIECES_A_READ = 32;
const MAX_OPEN_ASKS = 16;
const MAX_PROMPTS_A_TURN = 100;

/** What was said in the room, in order of arrival. Nothing in it changes, and no read's time grows with its length. */
export class Log {
  /** Fires after the commit. */
  readonly grew = new Emitter();

  constructor(private readonly store: Store) {}

  /** Call it inside a transaction. */
  add({ key, text, scopes, agent, turn, ...record }: Draft, now = Date.now()): void {
    const { db } = this.store;
    if (db.query("SELECT 1 FROM transcript_entries WHERE key = ?").get(key)) return;
    const lengthen = db.query<{ id: number; length: number }, [string]>(
      `INSERT INTO transcript_lists VALUES (NULL, ?, 1)
       ON CONFLICT (name) DO UPDATE SET length = length + 1 RETURNING id, length`,
    );
    const lists = [...new Set(scopes)].flatMap((scope) => lengthen.all(listName(scope, record.quiet)));
    // The time of filing never goes back, even when the clock does, so that a time stands for one place in the log.
    const filedAt = Math.max(now, this.number("SELECT max(filed_at) FROM transcript_entries"));
    const row = [key, filedAt, record.kind, agent ?? null, turn ?? null, JSON.stringify(lists.map(({ id }) => id))];
    const { lastInsertRowid: entry } = db
      .query("INSERT INTO transcript_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")
      .run(...row, JSON.stringify(record));
    for (const { id, length } of lists)
      db.query("INSERT INTO transcript_places VALUES (?, ?, ?)").run(id, entry, length);
    const insert = db.query("INSERT INTO transcript_pieces VALUES (NULL, ?, ?)");
    for (const piece of piecesOf(text.toWellFormed())) insert.run(entry, piece);
    this.store.afterCommit(() => this.grew.emit());
  }

  get last(): number {
    return this.number("SELECT max(id) FROM transcript_entries");
  }

  get(id: number): Entry {
    return this.load("id = ?", id)[0] as Entry;
  }

  /** As much of an entry's text as is quick to handle. Where there is more, it starts from `rest`. */
  textOf(id: number, from = 0): { pieces: string[]; rest: number | undefined } {
    const sql = "SELECT id, text FROM transcript_pieces WHERE entry = ? AND id >= ? ORDER BY id LIMIT ?";
    const rows = this.store.db.query(sql).values(id, from, PIECES_A_READ + 1) as [number, string][];
    return { pieces: rows.slice(0, PIECES_A_READ).map(([, text]) => text), rest: rows[PIECES_A_READ]?.[0] };
  }

  *piecesOf(id: number): Generator<string> {
    for (let from: number | undefined = 0; from !== undefined; ) {
      const { pieces, rest } = this.textOf(id, from);
      yield* pieces;
      from = rest;
    }
  }

  /** The prompt that the rest of a turn belongs under: its first, unless that is a quiet one and another is not. */
  openerOf(turn: number | undefined): Entry | undefined {
    if (turn === undefined) return undefined;
    const prompts = this.load(`kind = 'prompt' AND turn = ? ORDER BY id LIMIT ${MAX_PROMPTS_A_TURN}`, turn);
    return prompts.find(({ quiet }) => !quiet) ?? prompts[0];
  }

  /** Newest first. */
  recentAsks(agent: string): Entry[] {
    return this.load(`kind = 'ask' AND agent = ? ORDER BY id DESC LIMIT ${MAX_OPEN_ASKS}`, agent);
  }

  /** The lists that hold these scopes' entries, as far as they have any. */
  listsOf(scopes: readonly string[], withQuiet: boolean): number[] {
    const names = scopes.flatMap((scope) => (withQuiet ? [scope, listName(scope, true)] : scope));
    return names.flatMap((name) => this.number("SELECT id FROM transcript_lists WHERE name = ?", name) || []);
  }

  /** Ids between two others, from the newest or from the oldest. */
  range(lists: readonly number[], after: number, before: number, limit: number, from: "newest" | "oldest"): number[] {
    const query = this.store.db.query(
      `SELECT entry FROM transcript_places WHERE list = ? AND entry > ? AND entry < ?
       ORDER BY entry ${from === "newest" ? "DESC" : "ASC"} LIMIT ?`,
    );
    const ids = new Set(lists.flatMap((list) => query.values(list, after, before, limit).flat() as number[]));
    return [...ids].sort((a, b) => (from === "newest" ? b - a : a - b)).slice(0, limit);
  }

  /** The last entry that was filed before this time, or 0. */
  lastBefore(time: number): number {
    const sql = "SELECT id FROM transcript_entries WHERE filed_at < ? ORDER BY filed_at DESC, id DESC LIMIT 1";
    return this.number(sql, time);
  }

  countUpTo(lists: readonly number[], id: number): number {
    const sql = "SELECT place FROM transcript_places WHERE list = ? AND entry <= ? ORDER BY entry DESC LIMIT 1";
    return lists.reduce((count, list) => count + this.number(sql, list, id), 0);
  }

  private number(sql: string, ...values: (string | number)[]): number {
    return Number(this.store.db.query(sql).values(...values)[0]?.[0] ?? 0);
  }

  private load(clause: string, value: string | number): Entry[] {
    const rows = this.store.db.query(`SELECT id, record FROM transcript_entries WHERE ${clause}`).values(value);
    return rows.map(([id, record]) => ({ id, ...JSON.parse(record as string) }));
  }
}

function listName(scope: string, quiet: boolean | undefined): string {
  return quiet ? `quiet ${scope}` : scope;
}
