import type { Store } from "../store/store.ts";

/** After this a wait is answered with null and made again, so that one whose caller has gone does not stay. */
const ROUND_MS = 30_000;

/** Calls that block. Each is a read of the store that its client repeats, so it survives a restart. */
export class Waits {
  private readonly open = new Set<(last: boolean) => void>();
  private isDue = false;

  constructor(store: Store) {
    store.committed.on(() => this.lookAgain());
  }

  /** Gives the first value that `look` has: now, after any commit, or at `wakeAt`. Null asks the client to call again. */
  until<Value>(look: () => Value | undefined, wakeAt = Infinity): Promise<Value | null> {
    return new Promise((resolve, reject) => {
      const check = (last: boolean): void => {
        try {
          const value = look();
          if (value === undefined && !last) return;
          resolve(value ?? null);
        } catch (error) {
          reject(error);
        }
        clearTimeout(timer);
        this.open.delete(check);
      };
      const timer = setTimeout(check, Math.max(1, Math.min(ROUND_MS, wakeAt + 1 - Date.now())), true);
      this.open.add(check);
      check(false);
    });
  }

  /** For a change that is not in the store. */
  lookAgain(): void {
    if (this.isDue || this.open.size === 0) return;
    this.isDue = true;
    // After the commit's other effects, such as the paint.
    queueMicrotask(() => {
      this.isDue = false;
      for (const check of [...this.open]) check(false);
    });
  }

  /** How many are blocked now. */
  get count(): number {
    return this.open.size;
  }
}
