import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { claude } from "../../src/adapters/claude/adapter.ts";
import { codex } from "../../src/adapters/codex/adapter.ts";
import type { AgentEvent } from "../../src/adapters/events.ts";
import { play } from "../rig/timeline.ts";

// Payloads of Claude Code 2.1.358 and Codex 0.177.4, cut down to the fields that the adapters read.
const FIXTURES = join(import.meta.dir, "../fixtures");

function rows(kind: string, name: string) {
  return readFileSync(join(FIXTURES, kind, `${name}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function hookEvents(adapter, name: string): AgentEvent[] {
  return rows(adapter.kind, name).flatMap(({ ms, hook }) =>
    adapter.readReport(hook).facts.map((fact) => ({ ...fact, at: 1000 + ms, source: "hook" })),
  );
}

const replay = (adapter, name: string) => play(hookEvents(adapter, name));

describe.each([
  ["claude", claude],
  ["codex", codex],
])("the recorded hooks of %s", (kind, adapter) => {
  const recordings = readdirSync(join(FIXTURES, kind))
    .map((file) => file.replace(".jsonl", ""))
    .filter((name) => name !== "statusline" && name !== "transcript");

  test("all name their session, and a prompt also names its transcript", () => {
    for (const { hook } of recordings.flatMap((name) => rows(kind, name))) {
      const report = adapter.readReport(hook);
      expect(report.session).toBe(hook.session_id);
      if (hook.hook_event_name === "UserPromptSubmit")
        expect(report).toMatchObject({ opens: true, transcript: expect.stringContaining(hook.session_id) });
    }
  });

  test.each([
    ["resume", "running success"],
    ["midturn-tool", "running success"],
    ["permission-approve", "running waiting running success"],
    ["question", "running waiting running success"],
    ["subagent", "running success"],
  ])("%s goes %s by hooks alone", (name, story) => {
    expect(replay(adapter, name).story).toBe(story);
  });

  test.each(["interrupt", "interrupt-tool", "permission-deny"])("%s is idle once the agent rests", (name) => {
    const level = (level, at: number): AgentEvent => ({ type: "level", level, at, source: "title" });
    const { agent, story } = play([level("busy", 990), ...hookEvents(adapter, name), level("ready", 9000)]);
    expect(story).toBe("running idle");
    expect(agent.verdict.ask).toBeUndefined();
  });

  test.each([
    ["permission-approve", { kind: "permission", text: expect.stringMatching(/^Bash: \S/) }],
    [
      "question",
      { kind: "question", text: "Which colour?", questions: [{ options: [{ label: "Red" }, { label: "Blue" }] }] },
    ],
  ])("%s says what is asked", (name, ask) => {
    const events = hookEvents(adapter, name);
    const asked = events.slice(0, events.findIndex(({ type }) => type === "asked") + 1);
    expect(play(asked).agent.verdict.ask).toMatchObject(ask);
  });

  test("a tool is counted, and the model is known", () => {
    const { activity, details } = replay(adapter, "tool").agent;
    expect(activity.toolCalls).toEqual({ Bash: 1 });
    expect(details.model).toMatch(/^(claude|gpt)-/);
  });

  test("a subagent has its task, and its tools are not the parent's", () => {
    const { activity } = replay(adapter, "subagent").agent;
    expect(activity.children).toMatchObject([{ task: expect.stringMatching(/child/), endedAt: expect.any(Number) }]);
    expect(activity.toolCalls.Bash).toBeUndefined();
  });

  test.each(["compact", "auto-compact"])("%s counts once, and is no subagent", (name) => {
    const { activity } = replay(adapter, name).agent;
    expect(activity).toMatchObject({ compactions: 1, compactingSince: undefined, children: [] });
  });

  test("/clear opens a session", () => {
    expect(adapter.readReport(rows(kind, "clear")[0].hook).opens).toBe(true);
  });

  test.each(recordings)("%s goes the same way when each hook comes twice", (name) => {
    const twice = hookEvents(adapter, name).flatMap((event) => [event, { ...event, at: event.at + 1 }]);
    expect(play(twice).story).toBe(replay(adapter, name).story);
  });

  test("the transcript gives the context and the usage limit that ended its last turn", () => {
    const lines = rows(kind, "transcript").map((row) => JSON.stringify(row));
    const events = lines
      .filter((line) => adapter.transcript.markers.some((marker) => line.includes(marker)))
      .flatMap((line) => {
        const { at, facts } = adapter.transcript.read(JSON.parse(line));
        return facts.map((fact): AgentEvent => ({ ...fact, at, source: "transcript" }));
      });
    const { agent } = play([{ type: "turn_started", at: 1, source: "hook" }, ...events]);
    expect(agent.verdict).toMatchObject({ status: "paused", error: { class: "rate_limit" } });
    expect(agent.details.context).toMatchObject(
      kind === "claude" ? { input: 12, cacheRead: 17_700, cacheWrite: 800 } : { input: 800, cacheRead: 11_700 },
    );
    // A resumed session's old turns are no news.
    expect(play(events).story).toBe("");
  });

  test("an unknown event is passed over, and a payload of the wrong shape is refused", () => {
    expect(adapter.readReport({ session_id: "s", hook_event_name: "NewInThisRelease" })).toBeUndefined();
    for (const payload of [null, [], "Stop", {}, { hook_event_name: "Stop", session_id: 7 }])
      expect(() => adapter.readReport(payload)).toThrow();
  });

  test("a field of an unexpected type costs only that field", () => {
    for (const { hook } of recordings.flatMap((name) => rows(kind, name))) {
      for (const field of Object.keys(hook).filter((key) => key !== "session_id" && key !== "hook_event_name")) {
        for (const value of [null, -1, [null]])
          expect(adapter.readReport({ ...hook, [field]: value }).session).toBe(hook.session_id);
      }
    }
  });
});

describe("Claude", () => {
  test.each([
    ["error-429", "running paused"],
    ["error-529", "running paused"],
    ["error-500", "running failed"],
    ["tool-failure", "running success"],
    ["usage-limit-auto-continue", "running paused running success"],
    ["plan-approve", "running waiting running success"],
    ["subagent-permission", "running waiting running success"],
  ])("%s goes %s", (name, story) => {
    expect(replay(claude, name).story).toBe(story);
  });

  test("its status file leads to its transcript", () => {
    const sessionId = "22222222-2222-4222-8222-222222222222";
    const read = (sessionId: string) =>
      claude.statusFile.read(
        { status: "idle", statusUpdatedAt: 5, sessionId, cwd: "/home/me/my app.v2" },
        "/home/me/.claude/sessions",
      );
    expect(read(sessionId).conversation.transcript).toBe(
      `/home/me/.claude/projects/-home-me-my-app-v2/${sessionId}.jsonl`,
    );
    expect(read("../elsewhere")).toMatchObject({ level: "rest", conversation: undefined });
  });

  test("its statusline gives the model, title, context and cost", () => {
    const [fresh, used] = rows("claude", "statusline").map((line) => claude.readReport(line).facts[0]);
    expect(fresh).toMatchObject({ details: { modelLabel: "Opus 5.6", window: 1_000_000, context: null, costUsd: 0 } });
    expect(used).toMatchObject({
      details: { title: "Mock title", context: { cacheRead: 16_800 }, costUsd: expect.closeTo(0.0383, 3) },
    });
  });

  test.each([
    ["idle", undefined, "rest"],
    ["busy", undefined, "busy"],
    ["waiting", "permission prompt", "waiting"],
    ["waiting", "dialog open", "dialog"],
    ["dreaming", undefined, undefined],
  ])("its status file's %s (%s) is %s", (status, waitingFor, level) => {
    expect(claude.statusFile.read({ status, waitingFor, statusUpdatedAt: 5 }, "/home/me/.claude/sessions")).toEqual({
      level,
      reason: waitingFor,
      at: 5,
    });
  });
});

describe("Codex", () => {
  const thread = "01a2d7ad-0f38-7842-ae37-9d33b";
  test.each([
    [`Ready | ${thread}... | project`, "ready"],
    [`⠙ Working | ${thread}... | project`, "busy"],
    [`[ ! ] Action Required | ${thread}... | project`, "waiting"],
    [`[ . ] Action Required | ${thread}... | project`, "waiting"],
    [`project ⠙ Working | ${thread}...`, "busy"],
    ["⠙ Mock title | project", undefined],
  ])("its title %s is %s", (title, level) => {
    expect(codex.readTitle(title)).toEqual({ level, session: level && thread });
  });
});
