import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import type { Fact, Source } from "../../src/adapters/events.ts";
import { Conversation, inThreads } from "../../src/cli/transcript/format.ts";
import { Fleet } from "../../src/fleet/fleet.ts";
import { fleetSchema } from "../../src/fleet/schema.ts";
import { envelope } from "../../src/messages/envelope.ts";
import type { Sender } from "../../src/messages/message.ts";
import { Queue } from "../../src/messages/queue.ts";
import { Receipts } from "../../src/messages/receipts.ts";
import { messagesSchema } from "../../src/messages/schema.ts";
import { Emitter } from "../../src/os/emitter.ts";
import { Runs } from "../../src/runs/runs.ts";
import { runsSchema } from "../../src/runs/schema.ts";
import { Store } from "../../src/store/store.ts";
import { formatMoment } from "../../src/term/format.ts";
import { renderLine } from "../../src/term/style.ts";
import { piecesOf, SCOPES } from "../../src/transcript/entry.ts";
import { entryJson } from "../../src/transcript/json.ts";
import { Log } from "../../src/transcript/log.ts";
import { Recorder } from "../../src/transcript/recorder.ts";
import { transcriptSchema } from "../../src/transcript/schema.ts";
import { search } from "../../src/transcript/search.ts";
import { SearchIndex } from "../../src/transcript/search-index.ts";
import { excerptOf, termsOf } from "../../src/transcript/words.ts";

const SEEDED = { seed: 3, numRuns: 60 };

/** The fleet, the queue and the recorder over one store, with a clock that moves at each fact. */
function stage({ reported = true, parent = false } = {}) {
  const store = new Store(":memory:", [fleetSchema, messagesSchema, runsSchema, transcriptSchema]);
  const fleet = new Fleet(store);
  const queue = new Queue(store, fleet);
  const log = new Log(store);
  const directory = { laneOf: ({ lane }) => lane };
  new Recorder(
    {
      flipped: new Emitter(),
      store,
      fleet,
      queue,
      directory,
      runs: new Runs(store, fleet),
      receipts: new Receipts(queue, fleet),
    },
    log,
  );
  const arrival = { kind: "scripted", cwd: "/", muxInstance: "1", hooked: reported };
  const peer = fleet.write(() => fleet.add({ ...arrival, name: "peer", lane: "other" }));
  const agent = fleet.write(() =>
    fleet.add({ ...arrival, name: "it", lane: "main", parent: parent ? peer.id : undefined }),
  );
  fleet.write(() => fleet.update(agent.id, (it) => ({ ...it, reported })));
  let clock = Date.now() + 1000;
  const entries = (scope = SCOPES.agent(agent.id), withQuiet = true) =>
    log
      .range(log.listsOf([scope], withQuiet), 0, log.last + 1, 100, "oldest")
      .map((id) =>
        entryJson(log.get(id), [...log.piecesOf(id)].join(""), (party) =>
          party.origin === "agent" ? `@${fleet.record(party.id).name}` : party.origin,
        ),
      );
  return {
    ...{ peer, entries },
    said: (scope?: string, withQuiet?: boolean) =>
      entries(scope, withQuiet).map(({ from, text, error }) => `${from}: ${text || error}`),
    report(fact: Fact, source: Source = "hook", at = ++clock): number {
      fleet.write(() => fleet.apply(agent.id, { ...fact, source, at }));
      return at;
    },
    /** Gives the prompt that the agent would see. */
    type(text: string, sender: Sender = { origin: "human" }): string {
      const { id } = queue.add({ to: agent, text, address: "@it", lane: "main", sender });
      return envelope(
        queue.move(id, "sent", undefined, { write: { batch: id, at: 0, pasted: true, enters: 1 } }),
        text,
      );
    },
  };
}

function shown(entries: ReturnType<ReturnType<typeof stage>["entries"]>, flat = false): string {
  const lines = new Conversation({ flat }).lines(flat ? entries : inThreads(entries));
  return lines.map((line) => renderLine(line, "none").replace(/ {2}[\d -]*\d\d:\d\d$/, "")).join("\n");
}

describe("the recorder", () => {
  test("writes a fact that comes twice once, and the same words at another time again", () => {
    const { report, said } = stage();
    for (let round = 0; round < 2; round++) {
      const facts: Fact[] = [
        { type: "turn_started", prompt: "go" },
        { type: "asked", call: "a", ask: { kind: "permission", text: "rm" } },
        { type: "answered", call: "a", answers: ["allow"] },
        { type: "turn_ended", reply: "done" },
      ];
      const times = facts.map((fact) => report(fact, "hook", report(fact)));
      for (const [at, fact] of facts.entries()) report(fact, "transcript", times[at]);
    }
    const once = ["human: go", "@it: rm", "human: allow", "@it: done"];
    expect(said()).toEqual([...once, ...once]);
  });

  test("puts a reply that is read after the next turn has begun under its own prompt, once", () => {
    const { report, entries } = stage();
    report({ type: "turn_started", prompt: "first" });
    const at = report({ type: "turn_ended" });
    report({ type: "turn_started", prompt: "second" });
    for (let round = 0; round < 2; round++) report({ type: "replied", reply: "late" }, "transcript", at);
    expect(shown(entries())).toBe("human → @it\n  first\n│ @it → human\n│   late\n\nhuman → @it\n  second");
    expect(shown(entries(), true)).toBe("human → @it\n  first\n\nhuman → @it\n  second\n\n@it → human\n  late");
  });

  test("does not take a hookless agent's message for a typed prompt when its record is read again", () => {
    const { report, said, type } = stage({ reported: false });
    const fact = { type: "prompt_recorded", prompt: type("hello") } as const;
    report(fact, "transcript", report(fact, "transcript"));
    report({ type: "prompt_recorded", prompt: "from before it was resumed" }, "transcript", Date.now() - 60_000);
    expect(said()).toEqual(["human: hello"]);
  });

  test("parts a prompt into its messages and what was typed beside them, and shows both lanes their exchange", () => {
    const { report, said, type, peer, entries } = stage();
    const message = type("review it", { origin: "agent", id: peer.id, from: "@peer", lane: "other" });
    report({ type: "turn_started", prompt: `${message} and hurry` });
    report({ type: "turn_ended", reply: "fine" });
    expect(said(SCOPES.lane("main"))).toEqual(["@peer: review it", "human: and hurry", "@it: fine"]);
    expect(said(SCOPES.lane("other"))).toEqual(["@peer: review it", "@it: fine"]);
    expect(entries()[2].reply_to).toBe(entries()[0].message_id);
  });

  test("keeps RimZ's own deliveries and their replies quiet, but not an ask", () => {
    const { report, said, type } = stage();
    report({ type: "turn_started", prompt: type("wake", { origin: "harness", type: "WAIT" }) });
    report({ type: "asked", call: "a", ask: { kind: "question", text: "Which?" } });
    report({ type: "turn_ended", reply: "awake" });
    expect(said(SCOPES.room, false)).toEqual(["@it: Which?"]);
    expect(said(SCOPES.room, true)).toEqual(["harness: wake", "@it: Which?", "@it: awake"]);
  });

  test("keeps a subagent out of its lane, and gives its first prompt to its parent", () => {
    const { report, said } = stage({ parent: true });
    report({ type: "turn_started", prompt: "explore" });
    report({ type: "turn_failed", error: { class: "error", label: "API error" } });
    expect(said()).toEqual(["@peer: explore", "@it: API error"]);
    expect([...said(SCOPES.lane("main")), ...said(SCOPES.room)]).toEqual([]);
  });

  test("marks the options that were chosen, and an answer in the user's own words", () => {
    const { report, entries } = stage();
    const options = ["Red", "Red, dark", "Blue"].map((label) => ({ label }));
    const questions = [false, true, false].map((multiSelect, at) => ({ question: `Q${at}`, multiSelect, options }));
    report({ type: "asked", call: "a", ask: { kind: "question", text: "", questions } });
    report({ type: "answered", call: "a", answers: ["Red, dark", "Red, Blue", "Teal"] });
    expect(shown(entries()).split(/\n */).join("|")).toBe(
      "@it asks|Q0|○ Red|● Red, dark|○ Blue|Q1|● Red|○ Red, dark|● Blue|Q2|○ Red|○ Red, dark|○ Blue|● Teal",
    );
  });
});

function library(texts: string[]) {
  const store = new Store(":memory:", [transcriptSchema]);
  const log = new Log(store);
  const index = new SearchIndex(store, log);
  const add = (text: string, at: number, scope = SCOPES.room) =>
    store.transaction(() =>
      log.add(
        { key: `${scope}${at}`, kind: "prompt", at, from: { origin: "human" }, lane: "", text, scopes: [scope] },
        at,
      ),
    );
  for (const [at, text] of texts.entries()) add(text, at);
  const find = async (words: string, scope = SCOPES.room) => {
    const wanted = { lists: log.listsOf([scope], true), before: log.last + 1, limit: 1000 };
    return (await search({ log, index }, termsOf(words), wanted)).map(({ id }) => [...log.piecesOf(id)].join(""));
  };
  return { log, add, find };
}

describe("a search", () => {
  const TEXTS = [
    "The Café's naïve MIGRATION",
    "use c++ and a->b in src/main.ts",
    "use c and src, main, ts",
    'cats NOT dogs, "quoted" NEAR(x) col:on *',
    "数据库迁移失败了，iPhone手机正常",
    "移迁的数据",
    "データベースを移行します",
    "데이터베이스를 옮겼다",
    "Straße in Łódź 🎉 ＡＢＣ",
    "Привет, Ёжик",
  ];
  const { find } = library(TEXTS);

  test.each([
    ["cafe NAIVE", [0]],
    ["cafe\u0301’s", [0]],
    ["migr the", [0]],
    ["migration dogs", []],
    ["c++", [1]],
    ["->", [1]],
    ["src/main.ts", [1]],
    ["src main", [2, 1]],
    ["cats NOT dogs", [3]],
    ["cats OR cafe", []],
    ['"quoted', [3]],
    ["NEAR(x) col:on *", [3]],
    ["迁移", [4]],
    ["数据", [5, 4]],
    ["库", [4]],
    ["iphone手机", [4]],
    ["ベース", [6]],
    ["데이터베이스", [7]],
    ["strasse lodz abc", [8]],
    ["🎉", [8]],
    ["привет ежик", [9]],
  ])("for %s", async (words, found) => {
    expect(await find(words)).toEqual(found.map((at) => TEXTS[at]));
  });

  test("finds any text by itself, whatever its characters", async () => {
    const unit = fc.oneof(fc.string({ unit: "grapheme", maxLength: 1 }), fc.constantFrom(...'"*()^:-+ a迁', "AND"));
    await fc.assert(
      fc.asyncProperty(fc.string({ unit, minLength: 1, maxLength: 12 }), async (text) => {
        expect(await library([text]).find(text)).toEqual([text]);
      }),
      SEEDED,
    );
  });

  test("finds words that are far apart in a long text, among many, and only in its scope", async () => {
    const long = `alpha ${"some filler words ".repeat(10_000)}omega`;
    const { find, add } = library([long, ...Array.from({ length: 400 }, (_, at) => `alpha filler ${at}`)]);
    add("alpha omega", 0, SCOPES.lane("x"));
    expect(await find("omega alpha filler")).toEqual([long]);
    expect(await find("filler")).toHaveLength(401);
    expect(await find("alpha", SCOPES.lane("x"))).toEqual(["alpha omega"]);
  });

  test("shows the part that matches, as it was written", () => {
    const parts = excerptOf(`${"x ".repeat(200)}le Cafe\u0301\nnoir${" y".repeat(200)}`, termsOf("cafe"));
    expect(parts.filter(({ matches }) => matches)).toEqual([{ text: "Café", matches: true }]);
    expect(parts.map(({ text }) => text).join("")).toMatch(/^…[x ]{50,60}le Café noir[ y]+…$/);
  });
});

test("pieces make up their text, and cut no character in two", async () => {
  const run = fc.tuple(fc.constantFrom("a", "🎉", "word ", "迁。"), fc.nat(3000)).map(([unit, n]) => unit.repeat(n));
  await fc.assert(
    fc.property(fc.array(run, { maxLength: 4 }), (runs) => {
      const pieces = piecesOf(runs.join(""));
      expect(pieces.join("")).toBe(runs.join(""));
      expect(pieces.every((piece) => piece.isWellFormed() && piece.length <= 2048)).toBe(true);
    }),
    SEEDED,
  );
});

test("the log counts what came before a time, also where the clock went back", () => {
  const { log, add } = library([]);
  for (const at of [10, 20, 30, 15]) add("text", at);
  const before = (time: number) => log.countUpTo(log.listsOf([SCOPES.room], true), log.lastBefore(time));
  expect([5, 20, 25, 31].map(before)).toEqual([0, 1, 2, 4]);
});

test("a time has its date unless it is today in that zone", () => {
  const [at, now] = [Date.parse("2026-03-01T23:30Z"), Date.parse("2026-03-02T01:00Z")];
  expect([formatMoment(at, now, "UTC"), formatMoment(at, now, "Asia/Tokyo")]).toEqual(["2026-03-01 23:30", "08:30"]);
});
