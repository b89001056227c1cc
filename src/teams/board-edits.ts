import { Emitter } from "../os/emitter.ts";
import { log } from "../os/log.ts";
import type { Store } from "../store/store.ts";
import { openBoard, saveEdit } from "./board-file.ts";
import { countEntry, type Edit } from "./board-text.ts";
import type { Boards } from "./boards.ts";
import type { Flip } from "./flip.ts";

interface Pending {
  checkout: string;
  edit: Edit;
  /** How often the board had this entry before. */
  count: number;
  flip: Flip | undefined;
}

/**
 * Makes each change to a board exactly once. A file cannot join a transaction, so the change is first stored as a row.
 * A server that finds such a row looks whether the board has the entry, and does what is left. Nothing is awaited
 * between the steps, so no other change can come between.
 */
export class BoardEdits {
  /** Fires inside a transaction, once a flip is on its board. Listeners only write rows. */
  readonly flipped = new Emitter<Flip>();

  constructor(
    private readonly store: Store,
    private readonly boards: Boards,
  ) {}

  /** Inside the transaction of the call's decision. `board` is the text that it was decided on. */
  begin(checkout: string, board: string, edit: Edit, flip?: Flip): void {
    const pending: Pending = { checkout, edit, count: countEntry(board, edit.entry), flip };
    this.store.db.query("INSERT INTO board_edits VALUES (NULL, ?)").run(JSON.stringify(pending));
  }

  /** Straight after that commit. A change that cannot be written is dropped whole, and its error thrown. */
  finish(): void {
    const { db } = this.store;
    for (const [id, record] of db.query("SELECT id, record FROM board_edits").values() as [number, string][]) {
      const { checkout, edit, count, flip }: Pending = JSON.parse(record);
      const drop = () => db.query("DELETE FROM board_edits WHERE id = ?").run(id);
      try {
        const board = openBoard(checkout);
        if (countEntry(board.text, edit.entry) <= count) saveEdit(checkout, board, edit);
      } catch (error) {
        drop();
        throw error;
      }
      this.store.transaction(() => {
        drop();
        if (flip) this.flipped.emit(flip);
      });
      if (flip) this.boards.look(checkout, { surely: true });
    }
  }

  start(): void {
    try {
      this.finish();
    } catch (error) {
      log("could not finish a change to a board", error);
    }
  }
}
