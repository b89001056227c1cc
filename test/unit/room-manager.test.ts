import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readInput } from "../../src/cli/sessions/input.ts";
import {
  type Event,
  type LiveRoom,
  type Manager,
  newManager,
  reduce,
  type Step,
} from "../../src/cli/sessions/manager.ts";
import { inManagerOrder } from "../../src/cli/sessions/tally.ts";
import { renderManager } from "../../src/cli/sessions/view.ts";
import { lineWidth, renderLine } from "../../src/term/style.ts";

const [UP, DOWN, RIGHT, LEFT, ESC] = ["\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b"];
const click = (row: number): string => `\x1b[<0;5;${row}M`;

function room(name: string, promptedAt = 0): LiveRoom {
  const tally = { needy: 1, sessions: 3, tokens: 41_000, costUsd: 1.5, promptedAt };
  return {
    root: `/h/code/${name}`,
    path: `~/code/${name}`,
    tally: {
      ...tally,
      kinds: [
        ["claude", 2],
        ["codex", 1],
      ],
    },
  };
}

const surveyed = (...names: string[]): Event => ({
  type: "surveyed",
  rooms: names.map((name) => room(name)),
  dormant: [{ root: "/h/old", path: "~/old" }],
});
const listed = (root: string, ...children: string[]): Event => ({
  type: "listed",
  listing: { root, path: root.replace("/h", "~"), children: children.map((name) => `${root}/${name}`) },
  notice: undefined,
});
const sized = (width: number, height: number): Event => ({ type: "resized", width, height });

function play(...events: (Event | string)[]): Step {
  let step: Step = { state: newManager("/h") };
  for (const each of [sized(60, 10), surveyed("ledger", "junk", "docs"), ...events]) {
    const event = typeof each === "string" ? readInput(each) : each;
    if (event) step = reduce(step.state, event);
  }
  return step;
}

const screen = (state: Manager): string[] => renderManager(state).map((line) => renderLine(line, "none").trimEnd());

test("the list scrolls to its selected card", () => {
  expect(screen(play("j", "j").state)).toEqual([
    " RimZ  3 rooms                                       3 of 3",
    " / filter",
    "─".repeat(60),
    "  junk  ~/code/junk",
    "  claude ×2  codex ×1  ● 1    3 sessions  41k tokens  $1.50",
    "",
    "▌ docs  ~/code/docs",
    "▌ claude ×2  codex ×1  ● 1    3 sessions  41k tokens  $1.50",
    "",
    " enter attach  n new  / filter  esc quit",
  ]);
});

test.each([
  [50, "▌ claude ×2  codex ×1  ● 1      3 sessions  $1.50"],
  [40, "▌ claude ×2  codex ×1  ● 1        $1.50"],
  [24, "▌ claude ×2…  ● 1 $1.50"],
])("at %d columns the metrics give way", (width, line) => {
  expect(screen(play(sized(width, 10)).state)[4]).toBe(line);
});

test.each<[string, (Event | string)[], string, string | undefined]>([
  ["keys move", ["j", DOWN, "j", UP, "\r"], "attach", "/h/code/junk"],
  ["the wheel moves", ["\x1b[<65;1;1M", "\r"], "attach", "/h/code/junk"],
  ["a second click attaches", [click(8), click(7)], "attach", "/h/code/junk"],
  ["letters are text in the filter", ["/", "J", "u", "n", "k", "\r"], "attach", "/h/code/junk"],
  ["a closed filter stays applied", ["/", "d", "o", ESC, "\x7f", "k", "\r"], "attach", "/h/code/docs"],
  ["the cursor follows its room", ["j", surveyed("new", "docs", "junk"), "\r"], "attach", "/h/code/junk"],
  ["Esc closes the filter, then quits", ["/", ESC, ESC], "quit", undefined],
  ["n browses the home", ["n"], "browse", "/h"],
  ["dormant rooms come first", [listed("/h", "a"), "\r"], "create", "/h/old"],
  ["typing picks a directory", [listed("/h", "a", "b"), "b", "\t"], "browse", "/h/b"],
  ["an entered directory is selected", [listed("/h", "a"), listed("/h/a", "x"), "\r"], "create", "/h/a"],
  ["going up selects the one left", [listed("/h/b"), listed("/h", "a", "b"), RIGHT], "browse", "/h/b"],
  ["left goes up", [listed("/h/a"), "x", LEFT], "browse", "/h"],
  ["Backspace erases, then goes up", [listed("/h/a"), "👩‍💻", "\x7f", "\x7f"], "browse", "/h"],
  ["Esc leaves the selector", ["j", listed("/h"), ESC, "\r"], "attach", "/h/code/junk"],
])("%s", (_, events, type, root) => {
  expect<unknown>(play(...events).effect).toEqual({ type, root });
});

test.each<[string, (Event | string)[]]>([
  ["a first click", [click(7)]],
  ["a click between cards", [click(6)]],
  ["Enter with no match", ["/", "z", "\r"]],
  ["pasted text", [{ type: "paste", text: "q" }]],
])("%s enters nothing", (_, events) => {
  expect(play(...events).effect).toBeUndefined();
});

test("rooms prompted within a day come first, and then those recorded last", () => {
  const now = 10 * 86_400_000;
  const rooms = [
    { ...room("stale", now - 86_400_001), recordedAt: 1 },
    { ...room("b"), recordedAt: 2 },
    { ...room("a"), recordedAt: 2 },
    { ...room("earlier", now - 2), recordedAt: 9 },
    { ...room("latest", now - 1), recordedAt: 0 },
  ];
  expect(inManagerOrder(rooms, now).map(({ path }) => path.slice(7))).toEqual(["latest", "earlier", "a", "b", "stale"]);
});

test("any input and any name leave a frame that fits, and is only text", async () => {
  const name = fc.oneof(fc.string({ unit: "binary" }), fc.constant("\x1b]0;x\x07\u202e漢字\n"));
  const event = fc.oneof(
    fc.constantFrom("j", "k", "/", "\x7f", "漢", ESC, UP, DOWN, "\x1b[6~", click(4), click(99)),
    fc.tuple(fc.integer({ min: 1, max: 90 }), fc.integer({ min: 1, max: 30 })).map((size) => sized(...size)),
    fc.array(name).map((names) => surveyed(...names)),
    fc.array(name).map((names) => listed("/h", ...names)),
  );
  const property = fc.asyncProperty(fc.array(event, { maxLength: 20 }), async (events) => {
    const { state } = play(...events);
    const lines = renderManager(state);
    expect(lines).toHaveLength(state.height);
    expect(Math.max(...lines.map(lineWidth))).toBeLessThanOrEqual(state.width);
    expect(screen(state).join("")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
