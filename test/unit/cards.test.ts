import { describe, expect, test } from "bun:test";
import type { Fact } from "../../src/adapters/events.ts";
import { type Card, contextSeverity, reasonOf, taskOf } from "../../src/cards/card.ts";
import { visitingOrder } from "../../src/cards/order.ts";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { tabName } from "../../src/sidebar/view/tab-name.ts";
import { sidebarWidth } from "../../src/sidebar/view/width.ts";
import { cardOf, INTO, MAIN, modelOf, NOW } from "../rig/cards.ts";

const tree = (name: string, branch = name) => ({ checkout: `/trees/${name}`, isMain: false, branch, lane: name });
const OUTSIDE = { checkout: undefined, isMain: false, branch: undefined, lane: "tmp" };
const shell = (key: string, lane?: string) =>
  ({ type: "process", key, pane: key, place: MAIN, program: "zsh", commandLine: undefined, lane }) as const;

describe("order", () => {
  test("rows: who needs you, newest first; then by band and birth; processes last", () => {
    const cards = [
      cardOf("archived", INTO.success, { ago: 90_000 }),
      cardOf("quiet", INTO.success, { ago: 4000 }),
      cardOf("elder", INTO.running, { ago: 1, bornAgo: 100_000 }),
      cardOf("younger", INTO.idle, { ago: 50 }),
      cardOf("failed", INTO.failed, { ago: 95_000 }),
      cardOf("asks", INTO.waiting, { ago: 10 }),
    ];
    const { rows } = modelOf(cards, { processes: [shell("sh")] }).groups[0];
    expect(rows.map(({ key }) => key)).toEqual(["asks", "failed", "younger", "elder", "quiet", "archived", "sh"]);
  });

  test("agents launched together move together, in layout order", () => {
    const seat = (index: number) => ({ launch: { id: "one", index, depth: 0 }, ago: 60 });
    const cards = [cardOf("solo", INTO.running), cardOf("b", INTO.waiting, seat(1)), cardOf("a", INTO.idle, seat(0))];
    expect(modelOf(cards).groups[0].rows.map(({ key }) => key)).toEqual(["a", "b", "solo"]);
  });

  test("groups: the longest wait, main, the newest launch, external", () => {
    const cards = [
      cardOf("a", INTO.idle, { place: OUTSIDE }),
      cardOf("b", INTO.idle, { place: tree("old"), ago: 90 }),
      cardOf("c", INTO.idle, { lane: "tax", channel: true, ago: 9 }),
      cardOf("d", INTO.idle, { ago: 900 }),
      cardOf("e", INTO.waiting, { place: tree("asks"), ago: 5 }),
      cardOf("f", INTO.failed, { place: tree("failed"), ago: 50 }),
    ];
    const { groups } = modelOf(cards, { processes: [shell("sh", "tax")] });
    expect(groups.map(({ name }) => name)).toEqual(["failed", "asks", "main", "tax", "old", "external"]);
    expect(groups[3].rows.map(({ key }) => key)).toEqual(["c", "sh"]);
  });

  test("groups of one name are told apart by their paths", () => {
    const cards = ["x", "y"].map((name) => cardOf(name, INTO.idle, { place: tree(name, "fix") }));
    expect(modelOf(cards).groups.map(({ name }) => name)).toEqual(["fix (trees/x)", "fix (trees/y)"]);
  });

  test("visits go to the unread that need you, the other unread, then those already seen", () => {
    const cards = [
      cardOf("seen", INTO.waiting, { ago: 99, read: true }),
      cardOf("done", INTO.success, { ago: 50 }),
      cardOf("new", INTO.waiting, { ago: 1 }),
      cardOf("old", INTO.failed, { ago: 9 }),
      cardOf("busy", INTO.running),
    ];
    expect(visitingOrder(cards).map(({ agent }) => agent.id)).toEqual(["old", "new", "done", "seen"]);
  });
});

describe("a card", () => {
  const calls = (count: number): Fact[] =>
    Array.from({ length: count }, (): Fact[] => [
      { type: "tool_started", tool: "Bash", call: "same" },
      { type: "tool_ended", call: "same" },
    ]).flat();

  test("of a silent working agent fails, unless a child is working", () => {
    expect(cardOf("a", INTO.running, { ago: 1799 }).status).toBe("running");
    const stalled = cardOf("a", INTO.running, { ago: 1800 });
    expect([stalled.status, stalled.unread, reasonOf(stalled)]).toEqual(["failed", true, "stalled: silent for 30m"]);
    expect(cardOf("a", [...INTO.running, { type: "child_started", child: "c" }], { ago: 9000 }).status).toBe("running");
  });

  test("counts identical calls from 3, fails at 20, and recovers with another call", () => {
    const after = (...facts: Fact[]) => cardOf("a", [...INTO.running, ...facts]);
    expect([after(...calls(2)).repeats, after(...calls(3)).repeats]).toEqual([undefined, 3]);
    expect(reasonOf(after(...calls(20)))).toBe("loop: Bash ×20");
    expect(after(...calls(20), { type: "tool_started", tool: "Read", call: "other" }).status).toBe("running");
  });

  test("is unread after all but idle and working, and stays so when it recovers", () => {
    const unread = Object.entries(INTO).filter(([name, facts]) => cardOf(name, facts).unread);
    expect(unread.map(([name]) => name)).toEqual(["waiting", "success", "failed", "paused"]);
    expect(cardOf("a", [...INTO.failed, ...INTO.running])).toMatchObject({ status: "running", unread: true });
  });

  test("names its task by the session's title, the description, the first prompt", () => {
    const prompt: Fact = { type: "turn_started", prompt: "prompt" };
    const title: Fact = { type: "described", details: { title: "title" } };
    const cards = [
      cardOf("a", [prompt, title], { description: "x" }),
      cardOf("a", [prompt], { description: "label" }),
      cardOf("a", [prompt]),
    ];
    expect(cards.map(({ agent }) => taskOf(agent))).toEqual(["title", "label", "prompt"]);
  });

  test.each([
    [99_000, 200_000, "calm"],
    [140_000, 200_000, "yellow"],
    [180_000, 200_000, "red"],
    [256_000, 1_000_000, "amber"],
  ])("with %p of %p tokens is %p", (input, window, severity) => {
    const details = { window, context: { input, output: 0, cacheRead: 0, cacheWrite: 0 } };
    expect<string>(contextSeverity(cardOf("a", [], { details }).agent)).toBe(severity);
  });
});

describe("a tab's name", () => {
  const named = (name: string, mark: string, ...cards: Card[]) =>
    tabName({ name, mark, automaticName: false }, cards, NOW)?.text;

  test("ends in its most urgent status", () => {
    const cards = (["failed", "waiting", "paused", "running", "success", "idle"] as const).map((status) =>
      cardOf(status, INTO[status]),
    );
    expect(cards.map((_, at) => named("w ?", "?", ...cards.slice(at)))).toEqual([
      "w !",
      "w ?",
      "w ⏸",
      "w ⢿",
      "w ✓",
      "w",
    ]);
    expect(named("w ✓", "✓", cardOf("a", INTO.success, { ago: 300 }))).toBe("w");
  });

  test("keeps an ending that the user gave it", () => {
    expect(named("why ?", "")).toBe("why ?");
    expect(named("why ?", "", cardOf("a", INTO.failed))).toBe("why ? !");
  });

  test("is its agents' while nobody has named it", () => {
    const tab = { name: "node", mark: "", automaticName: true };
    expect(tabName(tab, [cardOf("ann", INTO.idle), cardOf("bob", INTO.waiting)], NOW)?.text).toBe("ann+bob ?");
    expect(tabName(tab, [], NOW)).toBeUndefined();
  });
});

test.each([
  [30, {}, 15],
  [80, {}, 24],
  [160, {}, 40],
  [240, {}, 60],
  [241, {}, 72],
  [400, { "theme.display.max_cols": 200 }, 120],
  [160, { "theme.display.width_percent": 90, "theme.display.max_cols": 200 }, 80],
])("in %p columns with %j the sidebar takes %p", (columns, config, width) => {
  expect(sidebarWidth(columns, { ...DEFAULT_CONFIG, ...config })).toBe(width);
});
