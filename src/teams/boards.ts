import { lstatSync } from "node:fs";
import { Emitter } from "../os/emitter.ts";
import { log } from "../os/log.ts";
import { type Watch, watchPath } from "../os/watch.ts";
import type { Settings } from "../room/settings.ts";
import { BOARD, readBoard } from "../worktrees/board.ts";
import { boardPath } from "./board-file.ts";
import { type Progress, progressOf } from "./ledger.ts";

interface Followed {
  watch: Watch | undefined;
  stamp?: string | undefined;
  progress?: Progress | undefined;
}

/** Knows where the boards of the live teams stand. It hears of an edit by hand, and never polls. */
export class Boards {
  /** Fires with the checkout, when a followed board has come to read differently. */
  readonly changed = new Emitter<string>();
  private readonly followed = new Map<string, Followed>();

  constructor(private readonly settings: Settings) {}

  /** Undefined where there is no stage, or no board that can be read. */
  of(checkout: string): Progress | undefined {
    const followed = this.followed.get(checkout);
    return followed ? followed.progress : this.read(checkout);
  }

  /** The same, without trusting that every edit has been heard of yet. Not for use inside a transaction. */
  look(checkout: string, { surely = false } = {}): Progress | undefined {
    const followed = this.followed.get(checkout);
    if (!followed) return this.read(checkout);
    const stamp = stampOf(checkout);
    if (stamp === followed.stamp && !surely) return followed.progress;
    const [before, progress] = [followed.progress, this.read(checkout)];
    followed.stamp = stamp;
    if (Bun.deepEquals(before, progress)) return before;
    followed.progress = progress;
    this.changed.emit(checkout);
    return progress;
  }

  /** Follows these checkouts, and no others. */
  follow(checkouts: ReadonlySet<string>): void {
    for (const [checkout, { watch }] of this.followed) {
      if (checkouts.has(checkout)) continue;
      watch?.close();
      this.followed.delete(checkout);
    }
    for (const checkout of checkouts) {
      this.followed.getOrInsertComputed(checkout, () => ({
        watch: this.watch(checkout),
        stamp: stampOf(checkout),
        progress: this.read(checkout),
      }));
    }
  }

  private watch(checkout: string): Watch | undefined {
    let wasNamed = false;
    try {
      // Only at the end of a burst, since editors save in several steps. Two saves can share a file time.
      return watchPath(checkout, (name) => {
        if (name === undefined) this.look(checkout, { surely: wasNamed });
        wasNamed = name !== undefined && (wasNamed || name === BOARD);
      });
    } catch (error) {
      log(`could not watch ${checkout}`, error);
      return undefined;
    }
  }

  private read(checkout: string): Progress | undefined {
    try {
      return progressOf(readBoard(checkout), this.settings.config.timezone);
    } catch {
      return undefined;
    }
  }
}

function stampOf(checkout: string): string | undefined {
  try {
    const stats = lstatSync(boardPath(checkout), { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  } catch {
    return undefined;
  }
}
