import { afterAll, beforeAll, describe, expect, mock, spyOn, test } from "bun:test";
import { appendFileSync, existsSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { Spool, spoolSchema, UnreadablePayload } from "../../src/spool/spool.ts";
import { Store } from "../../src/store/store.ts";

const DEAD_PID = 2 ** 22 + 1;

/** A spool whose server can be restarted, and that records each payload in the same transaction as its cursor. */
function scratchSpool(rotateAtBytes?: number) {
  const directory = mkdtempSync(join(tmpdir(), "spool-"));
  const store = new Store(":memory:", [
    spoolSchema,
    { feature: "seen", migrations: ["CREATE TABLE seen (payload TEXT)"] },
  ]);
  let serial = 0;
  const rig = {
    directory,
    crashOn: undefined as unknown,
    spool: undefined as Spool,
    restart() {
      rig.spool = new Spool(directory, store, rotateAtBytes);
      rig.spool.delivered.on(({ payload }) => {
        if (payload === "unknown") throw new UnreadablePayload("unknown event");
        if (payload === rig.crashOn) store.db.run("INSERT INTO killed VALUES (1)");
        if (payload === "bug") throw new TypeError("a fault of ours");
        store.db.query("INSERT INTO seen VALUES (?)").run(String(payload));
      });
    },
    store(content: string, pid = DEAD_PID) {
      const name = `${pid}.${serial++}`;
      writeFileSync(join(directory, "p", name), content);
      return `${name} scripted pane 1 - %1\n`;
    },
    write: (payload: unknown) => appendFileSync(join(directory, "log"), rig.store(JSON.stringify(payload))),
    seen: () => store.db.query("SELECT payload FROM seen").values().flat(),
    files: (folder: string) => readdirSync(join(directory, folder)),
    [Symbol.dispose]() {
      store.close();
      rmSync(directory, { recursive: true });
    },
  };
  rig.restart();
  return rig;
}

describe("the spool", () => {
  beforeAll(() => spyOn(console, "error").mockImplementation(() => {}));
  afterAll(() => mock.restore());

  test("applies each payload once and in order, across crashes and rotations", async () => {
    const step = fc.constantFrom("write", "write", "write", "drain", "restart", "crash");
    await fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 60, size: "max" }), async (steps) => {
        using rig = scratchSpool(100);
        const written: string[] = [];
        for (const action of steps) {
          if (action === "write" || action === "crash") {
            written.push(`event ${written.length}`);
            rig.write(written.at(-1));
          }
          if (action === "drain") await rig.spool.drain();
          if (action === "crash") {
            rig.crashOn = written.at(-1);
            await expect((async () => rig.spool.drain())()).rejects.toThrow("killed");
            rig.crashOn = undefined;
          }
          if (action === "crash" || action === "restart") rig.restart();
        }
        await rig.spool.drain();
        expect(rig.seen()).toEqual(written);
        expect(rig.files("p")).toEqual([]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("keeps the old journal for a hook that opened it before the rotation", async () => {
    using rig = scratchSpool(1);
    const late = rig.store('"late"', process.pid);
    rig.write("first");
    await rig.spool.drain();
    await rig.spool.drain();
    rig.restart();
    await rig.spool.drain();
    appendFileSync(join(rig.directory, "log.1"), late);
    rig.write("next");
    await rig.spool.drain();
    expect(rig.seen()).toEqual(["first", "late", "next"]);
    expect(existsSync(join(rig.directory, "log.1"))).toBe(false);
  });

  test("waits for the end of a journal line", async () => {
    using rig = scratchSpool();
    const line = rig.store('"whole"');
    appendFileSync(join(rig.directory, "log"), line.slice(0, 9));
    await rig.spool.drain();
    expect(rig.seen()).toEqual([]);
    appendFileSync(join(rig.directory, "log"), line.slice(9));
    await rig.spool.drain();
    expect(rig.seen()).toEqual(["whole"]);
  });

  test("reads the line after one that a full disk cut short, wherever it was cut", async () => {
    using rig = scratchSpool();
    const cut = rig.store("").trimEnd();
    for (let length = 1; length <= cut.length; length++)
      appendFileSync(join(rig.directory, "log"), ` ${cut.slice(0, length)} ${rig.store('"next"')}`);
    await rig.spool.drain();
    expect(rig.seen()).toEqual(Array(cut.length).fill("next"));
  });

  test("knows since when it has heard everything", async () => {
    using rig = scratchSpool();
    const since = Date.now() - 60_000;
    utimesSync(join(rig.directory, "aside"), 0, 0);
    rig.write("heard");
    await rig.spool.drain();
    expect(rig.spool.mayHaveMissed(since)).toBe(false);
    rig.store("");
    expect(rig.spool.mayHaveMissed(since)).toBe(true);
    await rig.spool.removeOrphans();
    rig.restart();
    expect([since, Date.now() + 60_000].map((at) => rig.spool.mayHaveMissed(at))).toEqual([true, false]);
  });

  test("sets aside what is cut short, empty, unknown, huge or too much for us, and goes on", async () => {
    using rig = scratchSpool();
    for (const content of ['{"cut":', "", '"unknown"', '"bug"', `"${"x".repeat(9 << 20)}"`]) {
      appendFileSync(join(rig.directory, "log"), rig.store(content));
    }
    appendFileSync(join(rig.directory, "log"), "../../escape scripted pane 1 - -\n\n");
    rig.write("good");
    await rig.spool.drain();
    expect(rig.seen()).toEqual(["good"]);
    expect(rig.files("aside")).toHaveLength(5);
  });

  test("keeps only the newest payloads that it set aside", async () => {
    using rig = scratchSpool();
    for (let count = 0; count < 30; count++) rig.write("unknown");
    await rig.spool.drain();
    expect(rig.files("aside")).toHaveLength(20);
  });

  test("removes the payload of a hook that died, but not of one that still writes", async () => {
    using rig = scratchSpool();
    rig.store('"orphan"');
    rig.store('"half', process.pid);
    rig.write("announced");
    await rig.spool.removeOrphans();
    expect(rig.seen()).toEqual(["announced"]);
    expect(rig.files("p")).toEqual([`${process.pid}.1`]);
  });
});
