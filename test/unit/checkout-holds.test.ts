import { expect, test } from "bun:test";
import { Store } from "../../src/store/store.ts";
import { CheckoutHolds } from "../../src/worktrees/holds.ts";
import { worktreesSchema } from "../../src/worktrees/schema.ts";

test("a holder keeps one checkout at a time, from anywhere inside it, until it lets go", () => {
  const store = new Store(":memory:", [worktreesSchema]);
  const holds = new CheckoutHolds(store);
  const reasons = () => ["/trees/a", "/trees/ab"].map((checkout) => holds.reasonsFor(checkout));
  holds.hold("loop:nightly", "/trees/ab/src", "a loop");
  holds.hold("team:forge", "/trees/a", "a team");
  expect(reasons()).toEqual([["a team"], ["a loop"]]);
  holds.hold("loop:nightly", "/trees/a", "a loop");
  holds.release("team:forge");
  expect(reasons()).toEqual([["a loop"], []]);
  store.close();
});
