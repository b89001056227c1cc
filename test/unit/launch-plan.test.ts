import { describe, expect, test } from "bun:test";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { Catalogue } from "../../src/definitions/catalogue.ts";
import { agentArgv, inheritedEnv } from "../../src/launch/command.ts";
import { parseLayout } from "../../src/launch/layout.ts";
import { chainDepth, withinModeOf } from "../../src/launch/limits.ts";
import { choosePlacement, newTabName } from "../../src/launch/placement.ts";
import { planSeats } from "../../src/launch/plan.ts";
import type { LaunchRequest } from "../../src/launch/request.ts";
import type { AgentSeat } from "../../src/launch/seat.ts";

type Flags = Partial<LaunchRequest>;
const request = (spec: string, flags: Flags = {}) => ({
  spec,
  args: [],
  background: false,
  interactive: true,
  ...flags,
});
const installed = (program: string) => ["claude", "codex", "rimz", "htop", "my-plan"].includes(program);
const catalogue = new Catalogue({ HOME: "/nonexistent" }, "/nonexistent/project", DEFAULT_CONFIG);
const vocabulary = { catalogue, namespace: "agents" as const, isInstalled: installed };
const plan = (spec: string, flags?: Flags, teamHere?: string) =>
  planSeats(request(spec, flags), vocabulary, teamHere).columns.flat() as AgentSeat[];

describe("a layout", () => {
  test.each([
    ["a", [["a"]]],
    ["a,b+c", [["a"], ["b", "c"]]],
    ["a/b+c,d", [["a", "b", "c"], ["d"]]],
    [" a , b ", [["a"], ["b"]]],
  ])("%p has its columns and rows", (spec, words) => {
    expect(parseLayout(spec).map((column) => column.map((cell) => cell.word))).toEqual(words);
  });

  test.each([
    ["", /empty cell/],
    ["a,", /empty cell/],
    ["a++b", /empty cell/],
    ["a:", /not a layout cell/],
    ["a:b:c", /not a layout cell/],
    ["fix the bug", /not a layout cell/],
    ["a:x,b:X", /given twice/],
    [Array(25).fill("a").join(), /25 cells/],
  ])("%p is refused", (spec, message) => {
    expect(() => parseLayout(spec)).toThrow(message);
  });
});

describe("a plan", () => {
  test("tells agents, modes, shells and programs apart", () => {
    expect(plan("claude-plan:lead,Codex+term/htop+my-plan")).toMatchObject([
      { type: "agent", adapter: { kind: "claude" }, mode: "plan", role: "lead" },
      { type: "agent", adapter: { kind: "codex" }, mode: undefined },
      { type: "shell" },
      { type: "program" },
      { type: "program" },
    ]);
  });

  test("a mode flag replaces every suffix", () => {
    expect(plan("claude-plan,codex", { mode: "yolo" }).map((seat) => seat.mode)).toEqual(["yolo", "yolo"]);
  });

  test.each([
    ["term,claude,codex", 1],
    ["claude,codex:lead,claude:second", 1],
    ["claude:lead,claude", 0],
  ])("in %p only cell %p gets the prompt", (spec, leader) => {
    expect(plan(spec, { prompt: "go" }).flatMap((seat, at) => (seat.prompt ? at : []))).toEqual([leader]);
  });

  test("the prompt's limit is in bytes", () => {
    expect(plan("claude", { prompt: "é".repeat(61_440) })[0].prompt).toHaveLength(61_440);
    expect(() => plan("claude", { prompt: `${"é".repeat(61_440)}x` })).toThrow(/over the limit/);
  });

  test.each<[string, Flags, RegExp]>([
    ["cluade", {}, /no agent, and no program/],
    ["scripted-plan", {}, /has no plan mode/],
    ["term:lead", {}, /takes no role/],
    ["claude:all", {}, /means something else/],
    ["claude", { name: "Codex-2" }, /means something else/],
    ["claude", { name: "a#b" }, /cannot be a name/],
    ["claude,codex", { name: "one" }, /names one agent/],
    ["claude,claude", { prompt: "go" }, /which claude/],
    ["claude", { channel: "#x" }, /not a channel/],
    ["claude", { model: "" }, /--model is empty/],
    ["claude,term", { placement: "pane" }, /one cell/],
    ["term", { prompt: "go" }, /no agent to take/],
    ["htop", { args: ["-d"] }, /no agent to take/],
  ])("%p with %j is refused", (spec, flags, message) => {
    expect(() => plan(spec, flags)).toThrow(message);
  });

  test("a missing agent comes with its install command", () => {
    expect(() => planSeats(request("codex"), { ...vocabulary, isInstalled: () => false })).toThrow(
      expect.objectContaining({ fix: expect.stringContaining("npm") }),
    );
  });
});

test.each<[string, string, Flags, { inPane?: boolean; isAgent?: boolean; setting?: "pane" | "tab" }]>([
  ["here", "claude", {}, {}],
  ["here", "htop", {}, {}],
  ["split", "term", {}, {}],
  ["split", "claude", { background: true }, {}],
  ["split", "claude", { interactive: false }, {}],
  ["split", "claude", {}, { isAgent: true }],
  ["split", "claude", {}, { setting: "pane" }],
  ["split", "claude", { placement: "pane", channel: "x" }, { setting: "tab" }],
  ["tab", "claude", { placement: "tab" }, {}],
  ["tab", "claude", {}, { setting: "tab" }],
  ["tab", "claude", { placement: "pane" }, { inPane: false }],
  ["tab", "claude", { channel: "x" }, { setting: "pane" }],
  ["tab", "claude+term", {}, {}],
])("placement is %p for %p with %j from %j", (expected, spec, flags, { inPane = true, isAgent = false, setting }) => {
  const config = { ...DEFAULT_CONFIG, "agents.placement": setting ?? ("auto" as const) };
  expect<string>(choosePlacement(request(spec, flags), plan(spec), { inPane, isAgent }, config)).toBe(expected);
});

test("a new tab is named by its channel, else its agent's name, else its cells", () => {
  const name = (spec: string, flags?: Flags) => newTabName(request(spec, flags), plan(spec));
  expect(name("claude", { channel: "tax", name: "ann" })).toBe("#tax");
  expect(name("claude", { name: "ann" })).toBe("ann");
  expect(name("claude:lead,codex/term")).toBe("claude+codex+term");
});

describe("an agent as the caller", () => {
  test("may extend a chain up to the limit", () => {
    const at = (depth: number) => ({ launch: { id: "", index: 0, depth } });
    expect([chainDepth(undefined, 0), chainDepth({}, 3), chainDepth(at(2), 3)]).toEqual([0, 1, 3]);
    expect(() => chainDepth(at(3), 3)).toThrow(/only 3 times/);
  });

  test("launches nothing looser than itself", () => {
    expect(withinModeOf(undefined, plan("claude-yolo")[0])).toMatchObject({ mode: "yolo" });
    expect(withinModeOf({ mode: "yolo" }, plan("claude")[0])).toMatchObject({ mode: undefined });
    expect(withinModeOf({}, plan("claude-auto")[0])).toMatchObject({ mode: "auto" });
    expect(withinModeOf({ mode: "ask" }, plan("claude")[0])).toMatchObject({ mode: "ask" });
    expect(() => withinModeOf({}, plan("claude-yolo")[0])).toThrow(/looser/);
    expect(() => withinModeOf({ mode: "plan" }, plan("scripted")[0])).toThrow(/looser/);
  });

  test("passes on nothing that describes itself or its pane", () => {
    const env = { KEY: "k", TMUX_PANE: "%1", RIMZ_AGENT_ID: "a", RIMZ_AGENT_ROLE: "r", CLAUDECODE: "1" };
    expect(inheritedEnv(env, ["TMUX_PANE"])).toEqual({ KEY: "k" });
  });
});

test("a prompt is never taken for one of the agent's own commands", () => {
  const end = (prompt: string) => agentArgv(plan("codex", { prompt })[0], { cwd: "/", env: {}, args: [] }).slice(-2);
  expect(end("login")).toEqual(["--", "login "]);
  expect(end("- a list")).toEqual(["--", "- a list"]);
});
