import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { fleetSchema } from "../../src/fleet/schema.ts";
import { dropEvents, eventLines, measureEvents } from "../../src/fleet/sweep.ts";
import { spentTempUnits } from "../../src/launch/sweep.ts";
import { openStore } from "../../src/store/damage.ts";
import { Store } from "../../src/store/store.ts";
import { DailySweep } from "../../src/upkeep/daily.ts";
import { parseSize } from "../../src/upkeep/events.ts";
import { Sandbox } from "../rig/sandbox.ts";

describe("the daily sweep", () => {
  /** The minutes at which it starts, for a server that is asked at these. */
  function sweeps(state: string, minutes: number[], { auto = true, problems = [], isOpen = true } = {}): number[] {
    const started: number[] = [];
    const parts = {
      room: { state, layout: isOpen ? {} : undefined },
      settings: { config: { ...DEFAULT_CONFIG, "gc.auto": auto }, problems },
    };
    let minute = 0;
    const daily = new DailySweep(parts as never, () => started.push(minute));
    for (minute of minutes) daily.consider(1e12 + minute * 60_000);
    return started;
  }

  test("waits five minutes, and then a day, which a restart does not shorten", async () => {
    await using box = new Sandbox({ git: false });
    expect(sweeps(box.home, [0, 4, 5, 6])).toEqual([5]);
    expect(sweeps(box.home, [100, 200, 1444, 1445, 9000, 9001])).toEqual([1445, 9000]);
  });

  test.each([{ auto: false }, { problems: [{ severity: "error" }] }, { isOpen: false }])(
    "pauses with %j",
    async (why) => {
      await using box = new Sandbox({ git: false });
      expect(sweeps(box.home, [0, 10, 3000], why)).toEqual([]);
    },
  );
});

test("a size is a whole number and a unit", () => {
  const sizes = ["0", "7B", "2K", "2KB", "2KiB", "64MiB", "1G"].map((text) => parseSize(text, "--size"));
  expect(sizes).toEqual([0, 7, 2000, 2000, 2048, 64 << 20, 1e9]);
  for (const text of ["", "1.5M", "1 MB", "-1", "MB", "1Ki", "1iB"])
    expect(() => parseSize(text, "--size")).toThrow("size");
});

test("a long event log is archived whole, and a repeated drop spares newer events", async () => {
  const store = new Store(":memory:", [fleetSchema]);
  const add = (at: number) => store.db.query("INSERT INTO status_changes VALUES ('é', ?, 'idle', NULL, NULL)").run(at);
  for (let at = 1; at <= 10_001; at++) add(at);
  const { bytes, through } = measureEvents(store.db);
  const text = [...eventLines(store.db, through)].join("");
  expect([Buffer.byteLength(text), text.trim().split("\n").length]).toEqual([bytes, 10_001]);
  await dropEvents(store, { through, before: 20_000 });
  add(20_001);
  await dropEvents(store, { through, before: 20_000 });
  expect(measureEvents(store.db).count).toBe(1);
});

test("a temp unit stays while a child or a successor of its agent lives", async () => {
  await using box = new Sandbox({ git: false });
  const { db } = new Store(":memory:", [fleetSchema]);
  const agents = {
    spent: [1, {}],
    lately: [Date.now(), {}],
    parent: [1, {}],
    first: [1, {}],
    second: [1, { follows: "first" }],
    live: [null, { parent: "parent", follows: "second" }],
  } as const;
  for (const [ordinal, [name, [endedAt, record]]] of Object.entries(agents).entries()) {
    db.query("INSERT INTO agents VALUES (?1, 'k', ?2, ?1, ?3, ?4)").run(name, ordinal, endedAt, JSON.stringify(record));
    box.write(`tmp/${name}/file`, "");
  }
  expect(spentTempUnits(box.home, db)).toEqual([join(box.home, "tmp/spent")]);
});

test("a lock and a full disk are no reasons to set a database aside", async () => {
  await using box = new Sandbox({ git: false });
  const path = join(box.project, "room.db");
  const notes = (...more: string[]) => [{ feature: "notes", migrations: ["CREATE TABLE notes (text)", ...more] }];
  new Store(path, notes()).close();
  const fills = "PRAGMA max_page_count = 8; CREATE TABLE big AS SELECT zeroblob(1000000)";
  expect(() => openStore(path, notes(fills))).toThrow("full");
  using holder = new Database(path);
  holder.run("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
  expect(() => openStore(path, notes())).toThrow("locked");
  expect(readdirSync(box.project).filter((name) => name.includes("corrupt"))).toEqual([]);
});
