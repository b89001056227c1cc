import type { Store } from "../store/store.ts";
import type { Log } from "./log.ts";
import { indexedWords } from "./words.ts";

/** Entries that come close together share one segment of the index. */
const GATHER_MS = 500;
const STEP = { pieces: 32, bytes: 4096, mergedPages: 4 };

interface Piece {
  id: number;
  entry: number;
  text: string;
  lists: string;
}

/** No text has this word, since indexing drops the characters for private use. */
function listWord(list: number): string {
  return `\ue000${list.toString(36)}`;
}

/** The full-text index. It follows the log in short steps of its own, so that no event's transaction pays for it. */
export class SearchIndex {
  private timer: Timer | undefined;
  private work: Promise<void> | undefined;
  private isStopped = false;

  constructor(
    private readonly store: Store,
    log: Log,
  ) {
    log.grew.on(() => this.schedule());
  }

  schedule(): void {
    this.timer ??= setTimeout(() => this.catchUp(), GATHER_MS);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  /** Resolves once all of the log is indexed. */
  catchUp(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.work ??= this.indexAll().finally(() => {
      this.work = undefined;
    });
    return this.work;
  }

  /** The newest entries of these lists that match all the phrases. */
  find(phrases: readonly string[], lists: readonly number[], before: number, limit: number): number[] {
    if (lists.length === 0) return [];
    const match = [...phrases, `(${lists.map((list) => `"${listWord(list)}"`).join(" OR ")})`].join(" AND ");
    const sql = "SELECT rowid FROM transcript_words(?) WHERE rowid < ? ORDER BY rowid DESC LIMIT ?";
    return this.store.db.query(sql).values(match, before, limit).flat() as number[];
  }

  private async indexAll(): Promise<void> {
    for (let pieces = this.nextPieces(); pieces.length > 0; pieces = this.nextPieces()) {
      this.store.transaction(() => this.index(pieces));
      do await new Promise(setImmediate);
      while (!this.isStopped && this.merge());
    }
  }

  private nextPieces(): Piece[] {
    if (this.isStopped) return [];
    const next = this.store.db.query<Piece, [number]>(
      `SELECT piece.id, entry, text, lists FROM transcript_pieces piece JOIN transcript_entries ON entry = transcript_entries.id
       WHERE piece.id > (SELECT piece FROM transcript_indexed) ORDER BY piece.id LIMIT ?`,
    );
    let bytes = 0;
    return next.all(STEP.pieces).filter(({ text }, at) => {
      bytes += Buffer.byteLength(text);
      return at === 0 || bytes <= STEP.bytes;
    });
  }

  /** A table with no content takes one row's words in several inserts, and so a long entry a piece at a time. */
  private index(pieces: Piece[]): void {
    const { db } = this.store;
    const insert = db.query("INSERT INTO transcript_words (rowid, words) VALUES (?, ?)");
    for (const { entry, text, lists } of pieces)
      insert.run(entry, `${JSON.parse(lists).map(listWord).join(" ")} ${indexedWords(text)}`);
    db.query("UPDATE transcript_indexed SET piece = ?").run(pieces.at(-1)?.id ?? 0);
  }

  /** True if there was something to merge. The command itself counts as one change. */
  private merge(): boolean {
    const merge = this.store.db.query("INSERT INTO transcript_words (transcript_words, rank) VALUES ('merge', ?)");
    return this.store.transaction(() => merge.run(STEP.mergedPages).changes > 1);
  }
}
