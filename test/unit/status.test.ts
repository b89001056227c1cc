import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import type { AgentEvent, Fact, Level } from "../../src/adapters/events.ts";
import { nextAgent } from "../../src/fleet/agent.ts";
import { play } from "../rig/timeline.ts";

const hook = (at: number, fact: Fact): AgentEvent => ({ ...fact, at, source: "hook" });
const row = (at: number, fact: Fact): AgentEvent => ({ ...fact, at, source: "transcript" });
const level = (at: number, level: Level): AgentEvent => ({ type: "level", level, at, source: "status file" });

const PROMPT: Fact = { type: "turn_started" };
const STOP: Fact = { type: "turn_ended" };
const ESC: Fact = { type: "turn_interrupted" };
const REPLY: Fact = { type: "replied" };
const TOOL: Fact = { type: "tool_started", tool: "Bash", call: "make" };
const TOOL_END: Fact = { type: "tool_ended", call: "make" };
const ASK: Fact = { type: "asked", ask: { kind: "permission", text: "Bash: make" }, call: "make" };
const PLAN: Fact = { type: "asked", ask: { kind: "plan", text: "Paint it" }, afterTurn: true };
const ERROR: Fact = { type: "turn_failed", error: { class: "error", label: "500" } };
const LIMIT: Fact = { type: "turn_failed", error: { class: "rate_limit", label: "429" } };
const CHILD: Fact = { type: "child_started", child: "c" };
const CHILD_END: Fact = { type: "child_ended", child: "c" };
const STOP_WITH_CHILD: Fact = { type: "turn_ended", background: ["c"] };

describe("after a prompt", () => {
  const START = [level(0, "rest"), level(90, "busy"), hook(100, PROMPT)];

  test.each<[string, AgentEvent[], string]>([
    ["a silent tool", [hook(200, TOOL)], "running"],
    ["Esc, which fires no hook", [level(900, "rest")], "running idle"],
    ["an approval", [hook(200, ASK), level(210, "waiting"), level(900, "busy")], "running waiting running"],
    ["a denial", [hook(200, ASK), level(210, "waiting"), level(900, "rest")], "running waiting idle"],
    ["a request that opens no dialog", [hook(200, ASK), hook(900, TOOL_END)], "running"],
    ["a message typed beneath a dialog", [hook(200, ASK), level(210, "waiting"), hook(900, PROMPT)], "running waiting"],
    ["a dialog in the middle of a turn", [level(200, "dialog")], "running waiting"],
    ["a menu at rest", [hook(200, STOP), level(210, "rest"), level(900, "dialog")], "running success"],
    ["a Stop that the user's own hook blocks", [hook(200, STOP), hook(900, TOOL)], "running"],
    ["a lost Stop", [row(200, REPLY), level(210, "rest")], "running success"],
    ["a failure that is reported after the rest", [level(200, "rest"), hook(210, ERROR)], "running failed"],
    ["a queued message", [hook(200, STOP), level(210, "rest"), level(220, "busy")], "running"],
    [
      "Esc in a queued message's turn",
      [hook(200, STOP), level(210, "rest"), level(220, "busy"), level(900, "rest")],
      "running idle",
    ],
    [
      "a limit, and the agent's own resume",
      [hook(200, LIMIT), level(210, "rest"), level(60_000, "busy"), hook(60_010, PROMPT)],
      "running paused running",
    ],
    ["a plan that opens after the turn", [row(190, PLAN), hook(200, STOP), level(210, "ready")], "running waiting"],
    ["a plan that is cut short", [row(190, PLAN), hook(200, ESC), level(210, "ready")], "running idle"],
    ["a child that outlasts the turn", [hook(150, CHILD), hook(200, STOP), level(210, "ready")], "running"],
    [
      "a child that ends without waking its parent",
      [hook(150, CHILD), hook(200, STOP), level(210, "ready"), hook(5000, CHILD_END)],
      "running success",
    ],
    [
      "a child that wakes its parent",
      [
        ...[hook(150, CHILD), hook(200, STOP_WITH_CHILD), hook(5000, CHILD_END), level(5010, "rest")],
        ...[level(5026, "busy"), hook(5100, PROMPT), hook(6000, STOP), level(6010, "rest")],
      ],
      "running success",
    ],
  ])("%s", (_, events, story) => {
    expect(play([...START, ...events]).story).toBe(story);
  });

  test("Esc shows within a second, with the source that showed it", () => {
    expect(play([...START, level(900, "rest")], 1400).agent.verdict).toMatchObject({
      status: "idle",
      evidence: { source: "status file", at: 900 },
    });
  });

  test("a child with more work is not ended by the end of its earlier work", () => {
    const woken = hook(5000, { ...TOOL, child: "c" });
    const first = [hook(150, CHILD), hook(180, CHILD_END), woken, row(190, CHILD_END)];
    expect(play([...START, ...first, hook(5100, STOP), level(5110, "ready")]).story).toBe("running");
  });

  test("a row that is read late raises no second done", () => {
    const { agent } = play([...START, hook(200, STOP), level(210, "rest")]);
    expect(nextAgent(agent, row(190, REPLY))).toMatchObject({
      verdict: { status: "success" },
      raisedAt: agent.raisedAt,
    });
  });
});

test("a prompt that the agent never takes up is not work for long", () => {
  expect(play([level(0, "rest"), hook(100, PROMPT)]).story).toBe("running idle");
});

const ENDINGS = { done: "success", error: "failed", limit: "paused", esc: "idle", denied: "idle" };
const UNFINISHED = { working: "running", asking: "waiting", delegating: "running" };

interface Turn {
  steps: ("tool" | "approval" | "child" | "compaction")[];
  ending: string;
}

/** All that an agent of either design emits over these turns. Claude's level covers its children; Codex's does not. */
function emitted(design: "claude" | "codex", turns: Turn[]): AgentEvent[] {
  const rest = design === "claude" ? "rest" : "ready";
  const events = [level(0, rest)];
  let now = 0;
  const emit = (...things: (Level | Fact | [Fact])[]) => {
    for (const thing of things) {
      now += 40;
      events.push(
        typeof thing === "string" ? level(now, thing) : Array.isArray(thing) ? row(now, thing[0]) : hook(now, thing),
      );
    }
  };
  for (const { steps, ending } of turns) {
    now += 5000;
    emit("busy", PROMPT);
    for (const step of steps) {
      const child = `child-${now}`;
      if (step === "tool") emit(TOOL, TOOL_END);
      if (step === "approval") emit(TOOL, ASK, "waiting", "busy", TOOL_END);
      if (step === "compaction") emit({ type: "compaction_started" }, { type: "compaction_ended" });
      if (step === "child") emit({ type: "child_started", child }, { type: "child_ended", child });
      if (step === "child" && design === "codex") emit([{ type: "child_ended", child }]);
    }
    const failure = ending === "error" ? ERROR : LIMIT;
    if (ending === "asking" || ending === "denied") emit(TOOL, ASK, "waiting");
    if (ending === "done") emit([REPLY], STOP, rest);
    if (ending === "error" || ending === "limit") emit([failure], rest, ...(design === "claude" ? [failure] : []));
    if (ending === "esc" || ending === "denied") emit(...(design === "codex" ? [ESC, [ESC] as [Fact]] : []), rest);
    if (ending === "delegating") emit(CHILD, [REPLY], STOP_WITH_CHILD);
  }
  return events;
}

describe("whatever the turns", () => {
  const steps = fc.array(fc.constantFrom("tool", "approval", "child", "compaction"), { maxLength: 3 });
  const turn = (endings: object) => fc.record({ steps, ending: fc.constantFrom(...Object.keys(endings)) });
  const design = fc.constantFrom("claude", "codex");
  const earlier = fc.array(turn(ENDINGS), { maxLength: 3 });
  const options = { seed: 7, numRuns: 1500 };

  test("hooks that are dropped, repeated or late still reach the true status", async () => {
    // For each hook, how late each of its copies arrives.
    const fates = fc.array(fc.array(fc.oneof(fc.constant(0), fc.nat(12_000)), { maxLength: 2 }), {
      minLength: 80,
      maxLength: 80,
    });
    const truth = { ...ENDINGS, ...UNFINISHED };
    const property = fc.property(design, earlier, turn(truth), fates, (design, earlier, last, fates) => {
      const arrivals = emitted(design, [...earlier, last] as Turn[]).flatMap((event, index) =>
        (event.source === "hook" ? fates[index % fates.length] : [0]).map((delay) => ({ event, at: event.at + delay })),
      );
      const events = arrivals.sort((a, b) => a.at - b.at).map(({ event }) => event);
      expect(play(events).agent.verdict.status).toBe(truth[last.ending]);
    });
    await fc.assert(property, options);
  });

  test("each shows exactly its own waits and its own end", async () => {
    const property = fc.property(design, earlier, (design, turns) => {
      const story = turns.flatMap(({ steps, ending }) => [
        "running",
        ...steps.flatMap((step) => (step === "approval" ? ["waiting", "running"] : [])),
        ...(ending === "denied" ? ["waiting"] : []),
        ENDINGS[ending],
      ]);
      expect(play(emitted(design, turns as Turn[])).story).toBe(story.join(" "));
    });
    await fc.assert(property, options);
  });
});
