import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { roomPaths } from "../../src/room/paths.ts";
import { ensureStateDirectory } from "../../src/room/record.ts";
import { workspaceId } from "../../src/room/workspace.ts";
import { schemas } from "../../src/server/features.ts";
import { readStore } from "../../src/store/reader.ts";
import { type Schema, Store } from "../../src/store/store.ts";
import { send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { CHECKOUT, Sandbox } from "../rig/sandbox.ts";

const STORES = join(CHECKOUT, "test/fixtures/stores");
const stored = readdirSync(STORES).filter((name) => name.endsWith(".db"));

/** What a user would miss. A migration that renames one of these tables changes its query here. */
const HISTORY = {
  agents: "SELECT id FROM agents",
  messages: "SELECT id, text FROM messages JOIN message_texts USING (id)",
  transcript: "SELECT text FROM transcript_pieces",
};

const shapeOf = (db: Database) => db.query("SELECT name, sql FROM sqlite_master ORDER BY name").values();

/** What is wrong once these schemas have migrated a copy of a stored database. */
async function faultsOf(file: string, current: readonly Schema[]): Promise<string[]> {
  await using box = new Sandbox({ git: false });
  const copy = join(box.home, "room.db");
  copyFileSync(file, copy);
  const [{ db }, fresh] = [new Store(copy, current), new Store(":memory:", current)];
  const faults = Object.entries(HISTORY).flatMap(([name, sql]) => {
    const before = readStore(file, (old) => old.query(sql).values());
    if (before.length === 0) return `it has no ${name} to lose`;
    return Bun.deepEquals(before, db.query(sql).values()) ? [] : `${name} changed`;
  });
  if (!Bun.deepEquals(shapeOf(db), shapeOf(fresh.db))) faults.push("its tables are not those of a new room");
  return faults;
}

/** The JSON in its rows must still be understood, which only a real server shows. */
async function expectReadable(file: string): Promise<void> {
  await using room = new TestRoom();
  const state = ensureStateDirectory(join(room.home, ".rimz"), { id: workspaceId(room.project), root: room.project });
  copyFileSync(file, roomPaths(state).database);
  const first = (sql: string) => String(readStore(file, (db) => db.query(sql).values()[0][0]));
  await room.open();
  const name = first("SELECT pet_name FROM agents");
  expect(await room.ok(["agents", "show", `@${name}`])).toContain(name);
  expect((await room.json(["message", "show", first(HISTORY.messages)])).message).toBeObject();
  expect(await room.ok(["transcript", "--all", "--json"])).toContain(JSON.stringify(first(HISTORY.transcript)));
  expect(room.serverLog()).not.toContain("restarting");
}

test("each release has a stored database", () => {
  const releases = readFileSync(join(CHECKOUT, "CHANGELOG.md"), "utf8").matchAll(
    /^## (\d+\.\d+\.\d+) .*\d{4}-\d\d-\d\d/gm,
  );
  expect(stored.toSorted()).toEqual(Array.from(releases, ([, version]) => `${version}.db`).sort());
});

describe.skipIf(missing("tmux"))("a stored database", () => {
  let room: TestRoom;
  let today: string;
  beforeAll(async () => {
    room = await new TestRoom().open();
    await room.launch("scripted", "--name", "coder");
    await (await send(room, ["@coder", "[[say noted]]"])).becomes("delivered");
    today = join(room.home, "today.db");
    using db = new Database(roomPaths(room.state).database);
    db.query("VACUUM INTO ?").run(today);
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test.each([...stored, "this build"])("of %s is migrated whole, and its room opens", async (name) => {
    const file = stored.includes(name) ? join(STORES, name) : today;
    expect(await faultsOf(file, schemas)).toEqual([]);
    await expectReadable(file);
  });

  const changed = (change: (migrations: readonly string[]) => string[]): Schema[] =>
    schemas.map((schema) =>
      schema.feature === "messages" ? { ...schema, migrations: change(schema.migrations) } : schema,
    );

  test("takes a new migration, but shows up one that was edited or that loses history", async () => {
    const column = "ALTER TABLE composers ADD COLUMN width INTEGER";
    expect(
      await faultsOf(
        today,
        changed((all) => [...all, column]),
      ),
    ).toEqual([]);
    expect(
      await faultsOf(
        today,
        changed(([first, ...rest]) => [`${first}; ${column}`, ...rest]),
      ),
    ).toEqual(["its tables are not those of a new room"]);
    expect(
      await faultsOf(
        today,
        changed((all) => [...all, "DELETE FROM message_texts"]),
      ),
    ).toEqual(["messages changed"]);
  });
});
