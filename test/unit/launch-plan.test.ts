import { describe, expect, test } from "bun:test";
import type { Mode } from "../../src/adapters/launch.ts";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { Catalogue } from "../../src/definitions/catalogue.ts";
import { parseLayout } from "../../src/definitions/layout.ts";
import { agentArgv, inheritedEnv } from "../../src/launch/command.ts";
import { redacted } from "../../src/launch/explain.ts";
import { chainDepth, modeOf, withinModeOf } from "../../src/launch/limits.ts";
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

  test("a team's prompt goes to its leader, and a bare role is a seat only in that team's lane", () => {
    const seats = plan("forge", { prompt: "go" });
    expect(seats.map(({ word, prompt }) => [word, prompt])).toEqual([
      ["forge.planner", "go"],
      ["forge.coder", undefined],
      ["forge.reviewer", undefined],
    ]);
    const words = (teamHere?: string) => plan("coder,reviewer:second", {}, teamHere).map(({ word }) => word);
    expect([words(), words("forge")]).toEqual([
      ["coder", "reviewer"],
      ["forge.coder", "reviewer"],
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
    ["forge.coder:other", {}, /has its role already/],
    ["forge.coder,forge.coder", {}, /given twice/],
    ["forge.planner,spot.coder", {}, /both forge and spot/],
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

  test.each<[string, string[], Mode | undefined]>([
    ["claude", ["--permission-mode", "plan"], "plan"],
    ["claude-auto", ["--permission-mode=plan"], "plan"],
    ["claude-plan", ["--permission-mode", "bypassPermissions"], "yolo"],
    ["claude-ask", ["--dangerously-skip-permissions"], "yolo"],
    ["claude", ["--permission-mode", "acceptEdits"], "auto"],
    ["claude", ["--verbose"], undefined],
    ["codex", ["-s", "read-only"], "plan"],
    ["codex-ask", ["-sdanger-full-access"], "yolo"],
    ["codex", ["-c", 'sandbox_mode = "danger-full-access"'], "yolo"],
    ["codex", ["--config=approvals_reviewer=auto_review"], "auto"],
    ["codex-plan", ["--sandbox", "workspace-write"], "ask"],
    ["codex-plan", [], "plan"],
    ["codex", ["--yolo"], "yolo"],
  ])("finds that %p with %j is in mode %p", (spec, args, mode) => {
    expect(modeOf(plan(spec, { args })[0])).toBe(mode);
  });

  test.each<[string, string[], RegExp]>([
    ["claude", ["--dangerously-skip-permissions"], /looser/],
    ["claude-ask", ["--permission-mode", "auto"], /looser/],
    ["claude", ["--allowedTools=Bash"], /more rights with --allowedTools/],
    ["claude", ["--settings", "{}"], /more rights with --settings/],
    ["codex", ["-s", "danger-full-access"], /looser/],
    ["codex", ["-c", "sandbox_workspace_write.network_access=true"], /more rights/],
    ["codex", ["-p", "loose"], /more rights with -p/],
  ])("cannot loosen %p with %j", (spec, args, message) => {
    const [seat] = plan(spec, { args });
    expect(() => withinModeOf({ mode: "ask" }, seat)).toThrow(message);
    expect(withinModeOf({ mode: "yolo" }, seat)).toBe(seat);
  });

  test("has a profile's mode lowered, but not one that the profile's arguments force", () => {
    const [seat] = plan("planner");
    expect(withinModeOf({ mode: "ask" }, seat)).toMatchObject({ mode: "ask", overrides: { mode: "ask" } });
    const forced = { ...seat, settings: { ...seat.settings, args: ["--dangerously-skip-permissions"] } };
    expect(() => withinModeOf({ mode: "auto" }, forced)).toThrow(/looser/);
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

test("an explanation hides known secrets, and settings that sound like one", () => {
  const words = [
    "--api-key",
    "abc",
    "x=hunter22!",
    '{"env":{"A":"b}"},"model":"m"}',
    'p.api_key="a b"',
    "max_tokens=5",
  ];
  expect(redacted(words, ["hunter22", "x"])).toEqual([
    ...["--api-key", "<hidden>", "x=<hidden>!"],
    ...['{"env":<hidden>,"model":"m"}', "p.api_key=<hidden>", "max_tokens=5"],
  ]);
});
