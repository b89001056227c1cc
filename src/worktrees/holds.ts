import { isWithin } from "../os/paths.ts";
import type { Store } from "../store/store.ts";

/** How a higher feature keeps a checkout from automatic removal. Each change joins the open transaction. */
export class CheckoutHolds {
  constructor(private readonly store: Store) {}

  /**
   * `holder` is the feature's own key, such as `loop:nightly`, and has one hold at a time. `path` is a real path in
   * the checkout. `reason` follows "kept NAME:", as in "the loop task nightly runs there".
   */
  hold(holder: string, path: string, reason: string): void {
    this.store.db.query("INSERT OR REPLACE INTO checkout_holds VALUES (?, ?, ?)").run(holder, path, reason);
  }

  release(holder: string): void {
    this.store.db.query("DELETE FROM checkout_holds WHERE holder = ?").run(holder);
  }

  reasonsFor(checkout: string): string[] {
    const rows = this.store.db.query<{ path: string; reason: string }, []>("SELECT * FROM checkout_holds").all();
    return rows.filter(({ path }) => isWithin(path, checkout)).map(({ reason }) => reason);
  }
}
