import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { takeLock } from "../../src/os/lock.ts";
import { callsSchema, decideOnce } from "../../src/rpc/calls.ts";
import { Store } from "../../src/store/store.ts";
import { Sandbox } from "../rig/sandbox.ts";

const first = { feature: "notes", migrations: ["CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')"] };
const second = { feature: "notes", migrations: [...first.migrations, "ALTER TABLE notes ADD COLUMN n DEFAULT 7"] };

describe("the store", () => {
  test("runs only the migrations that are new, and keeps the rows", async () => {
    await using box = new Sandbox({ git: false });
    const path = join(box.home, "room.db");
    new Store(path, [first]).close();
    new Store(path, [second]).close();
    expect(new Store(path, [second]).db.query("SELECT * FROM notes").all()).toEqual([{ text: "kept", n: 7 }]);
  });

  test("leaves the old tables whole when a migration fails", async () => {
    await using box = new Sandbox({ git: false });
    const path = join(box.home, "room.db");
    new Store(path, [first]).close();
    expect(() => new Store(path, [{ feature: "notes", migrations: [...second.migrations, "nonsense"] }])).toThrow();
    expect(new Store(path, [first]).db.query("SELECT * FROM notes").all()).toEqual([{ text: "kept" }]);
  });

  test.each([
    ["a later migration", [first]],
    ["a feature that it lacks", [callsSchema]],
  ])("refuses, untouched, a database with %s", async (_, schemas) => {
    await using box = new Sandbox({ git: false });
    const path = join(box.home, "room.db");
    new Store(path, [second]).close();
    const bytes = readFileSync(path);
    expect(() => new Store(path, schemas)).toThrow("newer RimZ");
    expect(readFileSync(path)).toEqual(bytes);
  });

  test("runs effects after the commit, and never after a rollback", () => {
    const store = new Store(":memory:", [first]);
    const effects: boolean[] = [];
    const work = () => store.afterCommit(() => effects.push(store.db.inTransaction));
    store.transaction(() => store.transaction(work));
    const failing = () => {
      work();
      store.db.run("DELETE FROM notes");
      throw new Error("no");
    };
    expect(() => store.transaction(failing)).toThrow("no");
    expect(effects).toEqual([false]);
    expect(store.db.query("SELECT * FROM notes").all()).toHaveLength(1);
  });

  test("a repeated call gets its first decision", () => {
    const store = new Store(":memory:", [callsSchema]);
    let decisions = 0;
    const decide = (id: string) => decideOnce(store, id, () => ++decisions);
    expect([decide("a"), decide("a"), decide("b")]).toEqual([
      { decision: 1, repeated: false },
      { decision: 1, repeated: true },
      { decision: 2, repeated: false },
    ]);
  });

  test("a lock has one holder at a time", async () => {
    await using box = new Sandbox({ git: false });
    const path = join(box.home, "lock");
    const held = takeLock(path);
    expect(takeLock(path)).toBeUndefined();
    held.close();
    expect(takeLock(path)).toBeDefined();
  });
});
