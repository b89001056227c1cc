import { describe, expect, test } from "bun:test";
import { subagentOf } from "../../src/cards/subagents.ts";
import type { Agent } from "../../src/fleet/agent.ts";
import type { TurnRecord } from "../../src/fleet/turns.ts";
import { subagentSpot } from "../../src/launch/placement.ts";
import type { Pane, Tab } from "../../src/mux/multiplexer.ts";
import { reportOf } from "../../src/runs/report-text.ts";
import { addUsage, formatSpan, nextStep, type Run } from "../../src/runs/run.ts";
import { renderFrame } from "../../src/sidebar/view/frame.ts";
import { cardOf, INTO, modelOf } from "../rig/cards.ts";

const RUN: Run = {
  ...{ id: "run_1", agent: "a", name: "calm-heron", kind: "claude", type: "subagent", task: "find dead flags" },
  ...{ keep: false, startedAt: 0, updatedAt: 0, afterTurn: 0, status: "running", stage: "running" },
};
const turn = (outcome: TurnRecord["outcome"], endedAt = 50): TurnRecord => ({
  ...{ id: 7, agent: "a", startedAt: 10, endedAt: outcome && endedAt, outcome, reply: null, error: null },
});
const ENDED = { source: "process", cause: "its pane closed", at: 60 } as const;
const PARKED = { turn: 7, at: 50, vital: true };

describe("the next step of a run", () => {
  test.each<[string, Partial<Run>, Partial<Agent>, TurnRecord | undefined, object]>([
    ["at work", { deadline: 200, killAt: 200 }, {}, turn(null), { do: "wait", until: 200 }],
    ["finished in time, and seen late", { killAt: 70 }, {}, turn("completed"), { status: "completed" }],
    ["finished too late", { killAt: 40 }, {}, turn("completed"), { status: "timed_out" }],
    [
      "finished, and then gone",
      {},
      { ended: ENDED, holds: { message: 1 } },
      turn("completed"),
      { status: "completed" },
    ],
    ["interrupted", {}, {}, turn("interrupted"), { status: "canceled" }],
    ["interrupted for a message", {}, { holds: { message: 1 } }, turn("interrupted"), { do: "park" }],
    ["busy before its prompt", {}, { firstPrompt: undefined }, turn("interrupted"), { do: "wait" }],
    ["owed a report", {}, { holds: { report: 1 } }, turn("completed"), { do: "park", parked: PARKED }],
    ["whose report was canceled", { parked: PARKED }, {}, turn("completed"), { status: "failed" }],
    [
      "gone while owed a report",
      { parked: PARKED },
      { ended: ENDED, holds: { report: 1 } },
      turn("completed"),
      { status: "failed" },
    ],
    [
      "whose message was canceled",
      { parked: { ...PARKED, vital: false } },
      {},
      turn("completed"),
      { status: "completed" },
    ],
    ["sent back by its check", { afterTurn: 7 }, { holds: { message: 1 } }, turn("completed"), { do: "wait" }],
    ["that could not be sent back", { afterTurn: 7 }, {}, turn("completed"), { status: "failed" }],
    ["stuck before its prompt", { startedAt: -120_000 }, {}, undefined, { status: "failed" }],
    ["a peer before its prompt", { startedAt: -120_000, type: "peer" }, {}, undefined, { do: "wait" }],
  ])("%s", (_, run, agent, latest, step) => {
    const resting = { ...cardOf("a", []).agent, firstPrompt: "go" };
    expect(nextStep({ ...RUN, ...run }, { ...resting, ...agent }, latest, 100)).toMatchObject(step);
  });
});

test("a request's tokens count once, although its rows repeat or are read again", () => {
  const rows = [
    { at: 1, input: 100, output: 2 },
    { at: 2, input: 100, output: 9 },
    { at: 3, input: 150, output: 5 },
  ];
  expect([...rows, ...rows].reduce(addUsage, undefined)).toMatchObject({ input: 250, output: 14 });
});

test("a report has a row for each, and no answer", () => {
  expect([0, 59_600, 3_720_000].map(formatSpan)).toEqual(["0s", "1m", "1h2m"]);
  const done = { run: { ...RUN, status: "completed", endedAt: 188_000 } as Run, answer: "a\nb", path: "/out/a" };
  const failed = {
    run: { ...RUN, type: "peer", status: "failed", error: "two\nlines" } as Run,
    answer: null,
    path: "",
  };
  expect(reportOf([done]).type).toBe("SUBAGENT_REPORT");
  expect(reportOf([done, failed])).toEqual({
    type: "AGENT_REPORT",
    text: `All 2 agents settled:
- @calm-heron: completed in 3m8s, task: "find dead flags", response: /out/a (~1 tokens, 2 lines)
- @calm-heron: failed after 0s; two lines, task: "find dead flags", no response`,
  });
});

describe("a subagent's place", () => {
  const tab = (...panes: [string, number, number][]) =>
    ({ panes: panes.map(([id, width, height]) => ({ id, width, height, sidebar: id === "bar" }) as Pane) }) as Tab;
  const spot = (...tabs: Tab[]) => {
    const children = new Set(tabs.flatMap(({ panes }) => panes.map(({ id }) => id)).filter((id) => id.startsWith("c")));
    const found = subagentSpot(tabs, "parent", children, children);
    return found && `${found.side} ${found.pane.id}`;
  };
  const team = tab(["parent", 120, 50], ["peer", 120, 50]);

  test("is a column beside a parent that is alone", () => {
    expect(spot(tab(["bar", 40, 50], ["parent", 150, 50]))).toBe("right parent");
    expect(spot(tab(["parent", 75, 50], ["c1", 75, 12], ["c2", 75, 25]))).toBe("below c2");
  });

  test("is otherwise a tab of up to eight subagents", () => {
    expect(spot(team)).toBeUndefined();
    expect(spot(tab(["parent", 80, 50]))).toBeUndefined();
    expect(spot(team, tab(["bar", 40, 50], ["c1", 150, 12]))).toBe("right c1");
    expect(
      spot(team, tab(...Array.from({ length: 8 }, (_, at): [string, number, number] => [`c${at}`, 200, 40]))),
    ).toBeUndefined();
  });
});

test("a click on a subagent's line means its own pane", () => {
  const subagents = ["one", "two"].map((name) => subagentOf({ ...RUN, task: name }, cardOf(name, INTO.running).agent));
  const view = { width: 46, height: 30, selected: undefined, scroll: 0, spin: undefined };
  const flags = { reveal: false, focused: false, help: false, expand: false };
  const { lines, childPanes } = renderFrame(modelOf([{ ...cardOf("boss", INTO.running), subagents }]), {
    ...view,
    ...flags,
  });
  const clicked = Array.from(childPanes, ([line, pane]) => [
    lines[line]
      .map(({ text }) => text)
      .join("")
      .trim(),
    pane,
  ]);
  expect(clicked).toEqual([
    ["⢿ one · claude", "%one"],
    ["⢿ two · claude", "%two"],
  ]);
});
