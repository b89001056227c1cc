import { expect, test } from "bun:test";
import { Terminal } from "@xterm/headless";
import * as fc from "fast-check";
import type { Fact } from "../../src/adapters/events.ts";
import { screenUpdate } from "../../src/sidebar/panes/screen.ts";
import { renderFrame, type Viewport } from "../../src/sidebar/view/frame.ts";
import { readAction } from "../../src/sidebar/view/keys.ts";
import type { Model } from "../../src/sidebar/view/model.ts";
import { renderLine } from "../../src/term/style.ts";
import { cardOf, INTO, MAIN, modelOf } from "../rig/cards.ts";

const VIEW: Viewport = {
  width: 32,
  height: undefined,
  selected: undefined,
  scroll: 0,
  reveal: false,
  focused: false,
  help: false,
  expand: false,
  spin: undefined,
};

const textOf = (model: Model, view: Partial<Viewport>) =>
  renderFrame(model, { ...VIEW, ...view }).lines.map((line) => renderLine(line, "none").trimEnd());

const usage = (cacheRead: number, costUsd: number) => ({
  modelLabel: "Opus",
  effort: "high",
  window: 200_000,
  costUsd,
  context: { input: 5000, output: 2000, cacheRead, cacheWrite: 0 },
});
const question = "Drop the old rates table, or keep it until the next release has shipped?\nAnd the index?";
const ROOM = modelOf(
  [
    cardOf("rates", [...INTO.running, { type: "asked", ask: { kind: "question", text: question } }], {
      place: { checkout: "/trees/tax", isMain: false, branch: "tax-rules", lane: "tax" },
      details: usage(37_000, 0.84),
    }),
    cardOf("coder", [...INTO.running, { type: "child_started", child: "c", role: "explore", task: "find callers" }], {
      description: "Add backoff to the worker",
      details: usage(91_000, 1.36),
      ago: 400,
    }),
    cardOf("codex", [], { kind: "codex", hooked: false }),
    cardOf("planner", INTO.success, { lane: "retry", channel: true, description: "计划重试队列", read: true }),
  ],
  { processes: [{ type: "process", key: "%1", pane: "%1", place: MAIN, program: "npm", commandLine: "npm run dev" }] },
);

test.each([24, 32, 46, 72])("a room at %p columns", (width) => {
  expect(textOf(ROOM, { width, height: 29, selected: "coder" }).join("\n")).toMatchSnapshot();
});

test("an empty room says what to type, and the help fits the narrowest sidebar", () => {
  expect(textOf(modelOf([]), { width: 24 })).toContain(" rimz agents claude");
  expect(textOf(ROOM, { width: 24, help: true }).join("\n")).not.toContain("…");
});

test("a card that needs you off screen is announced, and a click there means it", () => {
  const view = { height: 10, scroll: 999 };
  expect(textOf(ROOM, view).at(-1)).toBe(" ↑ 1 needs you");
  expect(renderFrame(ROOM, { ...VIEW, ...view }).targets[9]?.key).toBe("rates");
});

test("a selected row is brought into view from any scroll position", () => {
  for (const { key } of ROOM.groups.flatMap(({ rows }) => rows)) {
    for (const scroll of [0, 7, 999]) {
      const { targets } = renderFrame(ROOM, { ...VIEW, height: 9, scroll, selected: key, reveal: true });
      expect(targets.slice(0, 8).map((row) => row?.key)).toContain(key);
    }
  }
});

test.each([
  ["\x1b[B", { type: "move", by: 1 }],
  ["N", { type: "visit", by: -1 }],
  ["\r", { type: "open" }],
  ["x", { type: "unbound" }],
  ["\x1b[<0;5;9M", { type: "click", line: 8 }],
  ["\x1b[<0;5;9m", undefined],
  ["\x1b[<2;5;9M", undefined],
  ["\x1b[<64;5;9M", { type: "scroll", by: -3 }],
])("%j means %j", (sequence, action) => {
  expect<unknown>(readAction(sequence)).toEqual(action);
});

const PIECES = [
  ...[
    "word",
    "1",
    " ",
    "\n",
    "\t",
    "\r",
    "界面",
    "한",
    "🙂",
    "👩‍👩‍👧",
    "🇯🇵",
    "❤️",
    "\ufe0f",
    "\u200d",
    "e\u0301",
    "\u0301",
    "\ud83d",
  ],
  ...[
    "שלום",
    "\u202e",
    "\u2066",
    "\u2028",
    "\0",
    "\x07",
    "\x08",
    "\x1b",
    "\x1b[2J",
    "\x1b[31m",
    "\x1b]0;t",
    "\x9b1A",
    "\x90",
  ],
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 40, size: "max" });
const place = fc.record({
  checkout: fc.option(text, { nil: undefined }),
  isMain: fc.boolean(),
  branch: fc.option(text),
  lane: text,
});
const fact = fc.oneof(
  text.map((prompt): Fact => ({ type: "turn_started", prompt })),
  text.map((text): Fact => ({ type: "asked", ask: { kind: "question", text } })),
  text.map((text): Fact => ({ type: "asked", ask: { kind: "plan", text } })),
  text.map((label): Fact => ({ type: "turn_failed", error: { class: "error", label } })),
  text.map((task): Fact => ({ type: "child_started", child: task, task, role: task })),
  text.map((title): Fact => ({ type: "described", details: { title } })),
  fc.constant<Fact>({ type: "turn_ended" }),
);
const card = fc
  .tuple(text, fc.array(fact, { maxLength: 4 }), place, text, fc.boolean(), fc.nat(500_000), fc.nat(5000))
  .map(([name, facts, place, label, channel, tokens, ago]) => {
    const details = { ...usage(tokens, tokens / 7), modelLabel: label, effort: label };
    return cardOf(name, [...INTO.running, ...facts], { place, channel, ago, details, description: label });
  });
const process = fc.record({
  type: fc.constant("process" as const),
  key: text,
  pane: text,
  place,
  program: text,
  commandLine: text,
});
const few = { maxLength: 3 };
const state = fc.record({
  cards: fc.array(card, few),
  inputs: fc.record({
    root: text,
    path: text,
    processes: fc.array(process, few),
    alerts: fc.array(fc.record({ text, fix: text }), { maxLength: 1 }),
  }),
  view: fc.record({ scroll: fc.nat(20), expand: fc.boolean(), help: fc.nat(9).map((n) => n === 0), spin: fc.nat(9) }),
});

/** Every cell's text and style, once the emulator has taken all of `bytes`. */
async function cellsAfter(bytes: string, cols: number, rows: number) {
  const terminal = new Terminal({ cols, rows, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(Buffer.from(bytes), resolve));
  const lines = Array.from({ length: rows }, (_, row) => terminal.buffer.active.getLine(row));
  const cells = lines.map((line) =>
    Array.from({ length: cols }, (_, column) => {
      const cell = line?.getCell(column);
      return `${cell?.getChars()} ${cell?.getFgColor()} ${cell?.isBold()} ${cell?.isDim()}`;
    }).join(),
  );
  const wrapped = lines.some((line) => line?.isWrapped);
  terminal.dispose();
  return { cells, wrapped };
}

test("whatever the text and the size, nothing overflows or escapes, and updates equal a full paint", async () => {
  const size = [fc.integer({ min: 2, max: 80 }), fc.integer({ min: 1, max: 40 })] as const;
  const property = fc.asyncProperty(
    fc.array(state, { minLength: 2, maxLength: 3 }),
    ...size,
    async (states, width, height) => {
      let bytes = "";
      let shown: string[] | undefined;
      for (const { cards, inputs, view } of states) {
        const { lines } = renderFrame(modelOf(cards, inputs), {
          ...VIEW,
          ...view,
          width,
          height,
          selected: cards[0]?.agent.id,
        });
        expect(lines).toHaveLength(height);
        for (const line of lines) {
          const plain = Buffer.from(renderLine(line, "none")).toString();
          expect(plain).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u);
          expect(Bun.stringWidth(plain), JSON.stringify(plain)).toBeLessThanOrEqual(width);
        }
        const next = lines.map((line) => renderLine(line, "color"));
        bytes += screenUpdate(shown, next);
        shown = next;
      }
      const whole = await cellsAfter(screenUpdate(undefined, shown ?? []), width, height);
      expect(await cellsAfter(bytes, width, height)).toEqual({ cells: whole.cells, wrapped: false });
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150, endOnFailure: true });
});
