import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom } from "../rig/real-room.ts";

describe.skipIf(missing("tmux"))("the status of a launched Claude", () => {
  let room: RealRoom;
  let claude: RealAgent;

  beforeAll(async () => {
    room = new RealRoom();
    room.env.CLAUDE_CODE_MAX_RETRIES = "0";
    await room.open();
    claude = await room.start("claude");
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("a turn, with its model, context, cost and evidence", async () => {
    expect(await claude.where("have a status file", (card) => card.evidence.source === "status file")).toMatchObject({
      status: "idle",
      tracked: true,
      tip: null,
    });
    await claude.prompt("[[tokens 50000]] [[say hello]]");
    expect((await claude.goes("running", "success")).evidence).toMatchObject({
      source: "hook",
      cause: "the turn ended",
    });
    const card = await claude.where("have a cost", ({ stats }) => (stats.cost_usd ?? 0) > 0 && stats.input_tokens > 0);
    expect(card.model.id).toStartWith(room.model.prompts[0].model);
    expect(card.context.used_tokens).toBe(50_932);
    expect(card.context.fill_pct).toBeCloseTo(5_093_200 / card.context.window, 0);
  });

  test("an approved tool is working while it runs, however silent", async () => {
    await claude.prompt("[[sh ./guarded approved]] [[say finished]]");
    await claude.goes("running", "waiting");
    const { ask } = await claude.where("name its ask", (card) => card.ask?.kind === "permission");
    expect(ask.text).toBe("Bash: ./guarded approved");
    await claude.choose(/Yes/);
    await room.holding("approved");
    const { evidence } = await claude.goes("running", "waiting", "running");
    expect(evidence.source).toBe("status file");
    await claude.shows(/\([4-9]s/);
    room.release("approved");
    await claude.goes("running", "waiting", "running", "success");
  });

  test("a denial ends the turn", async () => {
    await claude.prompt("[[sh ./guarded denied]]");
    await claude.choose(/No/);
    expect((await claude.goes("running", "waiting", "idle")).ask).toBeNull();
  });

  test("Esc at a dialog", async () => {
    await claude.prompt("[[sh ./guarded escaped]]");
    await claude.shows(/1\. Yes/);
    expect(await claude.timeAfter("Escape", "running", "waiting", "idle")).toBeLessThan(1000);
  });

  test("Esc in a stream", async () => {
    await claude.prompt("[[slow 30]] [[say streaming]]");
    await claude.shows(/streaming \. \./);
    expect(await claude.timeAfter("Escape", "running", "idle")).toBeLessThan(1000);
  });

  test("Esc in a tool", async () => {
    await claude.prompt("[[sh ./hold interrupted]]");
    await room.holding("interrupted");
    expect(await claude.timeAfter("Escape", "running", "idle")).toBeLessThan(1000);
  });

  test("Esc while no server runs", async () => {
    await claude.prompt("[[sh ./hold unwatched]]");
    await room.holding("unwatched");
    await claude.goes("running");
    const [server] = room.servers();
    process.kill(server, "SIGSTOP");
    await claude.press("Escape");
    await claude.shows(/unwatched[^❯]*Interrupted/);
    process.kill(server, "SIGKILL");
    await claude.goes("running", "idle");
  });

  test("a question", async () => {
    await claude.prompt("[[ask Which paint?]] [[say painted]]");
    const { ask } = await claude.where("ask", (card) => card.ask?.text === "Which paint?");
    expect(ask).toMatchObject({ kind: "question", options: ["Red", "Blue"] });
    await claude.choose(/Blue/);
    await claude.goes("running", "waiting", "running", "success");
  });

  test("a reply that quotes a dialog", async () => {
    await claude.prompt("[[say Do you want to proceed?\n1. Yes, please\n2. No\nEsc to cancel]]");
    await claude.goes("running", "success");
  });

  test.each([
    [500, "failed", "error"],
    [429, "paused", "rate_limit"],
    [529, "paused", "overload"],
  ] as const)("API error %d is %s", async (code, status, kind) => {
    await claude.prompt(`[[error ${code}]]`);
    expect((await claude.goes("running", status)).turn_error.class).toBe(kind);
  });

  test("a background subagent gives one done, after its end", async () => {
    await claude.prompt("[[agent ((sh ./hold child))]] [[say delegated]]");
    await room.holding("child");
    await claude.shows(/● delegated/);
    expect(await claude.goes("running")).toMatchObject({
      phase: "delegating",
      sub_agents: [{ task: "Mock child", status: "running" }],
    });
    room.release("child");
    expect((await claude.goes("running", "success")).sub_agents).toMatchObject([{ status: "done" }]);
  });

  test("a subagent's permission", async () => {
    await claude.prompt("[[agent ((slow 1)) ((sh ./guarded asking))]] [[say delegated]]");
    const card = await claude.where("ask for its child", ({ ask }) => Boolean(ask?.sub_agent));
    expect(card.sub_agents.at(-1).status).toBe("waiting");
    await claude.choose(/Yes *$/);
    await claude.goes("running", "waiting", "running");
    room.release("asking");
    await claude.goes("running", "waiting", "running", "success");
  });

  test("a subagent that fails keeps nobody working", async () => {
    await claude.prompt("[[agent ((error 400))]] [[say delegated]]");
    expect((await claude.goes("running", "success")).sub_agents.at(-1).status).toBe("done");
  });

  test("a background command gives one done, after its end", async () => {
    await claude.prompt('[[tool Bash {"command":"./hold background","run_in_background":true}]] [[say left running]]');
    await claude.shows(/● left running/);
    await claude.where("delegate", (card) => card.phase === "delegating");
    room.release("background");
    await claude.goes("running", "success");
  });

  test("a message typed into a stream gives one done", async () => {
    await claude.prompt("[[slow 2]] [[say first of two]]");
    await claude.shows(/first of two \./);
    await claude.submit("[[slow 1]] [[say second of two]]");
    await claude.shows(/second of two \. \. \. \./);
    expect((await claude.goes("running", "success")).status).toBe("success");
  });

  test("`claude -p` as a tool takes no card and overwrites none", async () => {
    // Only installed hooks reach the inner one.
    await room.ok(["hooks", "install", "claude"]);
    const before = await claude.card();
    await claude.prompt("[[sh claude -p inner --model haiku]] [[sh ./hold outer]] [[say finished]]");
    await room.holding("outer");
    expect(room.model.prompts.at(-1)).toMatchObject({ text: "inner" });
    expect(await claude.goes("running")).toMatchObject({ session_id: before.session_id, model: before.model });
    expect(await room.agents()).toHaveLength(1);
    room.release("outer");
    await claude.goes("running", "success");
  });

  test("a menu that the user opens is no question", async () => {
    await claude.prompt("/model");
    await claude.shows(/Select model/);
    await claude.press("Escape");
    await claude.shows(/Kept model/);
    await claude.goes();
  });

  test("/compact", async () => {
    await claude.prompt("/compact");
    await claude.where("have compacted", ({ context }) => context.compactions === 1);
    const card = await claude.where(
      "rest",
      ({ status, context }) => status !== "running" && context.used_tokens < 9000,
    );
    expect(card).toMatchObject({ status: "idle", context: { compacting: false } });
  });

  test("automatic compaction", async () => {
    await claude.prompt("[[say filler]]");
    await claude.goes("running", "success");
    await claude.prompt("[[tokens 990000]] [[say full]]");
    await claude.goes("running", "success");
    await claude.prompt("[[say compacted]]");
    expect((await claude.goes("running", "success")).context).toMatchObject({ compactions: 2, compacting: false });
  });

  test("/clear keeps the card and starts it afresh", async () => {
    const before = await claude.card();
    await claude.prompt("/clear");
    await claude.where(
      "be in a new session",
      (card) => card.session_id !== before.session_id && card.status === "idle",
    );
    expect(await claude.card()).toMatchObject({ sub_agents: [], context: { used_tokens: 0, compactions: 0 } });
    await claude.prompt("[[say afresh]]");
    await claude.goes("running", "success");
  });

  test("exit", async () => {
    await claude.prompt("/exit");
    const card = await claude.where("end", ({ status }) => status === "ended");
    expect(card.evidence.source).toBe("process");
  });
});

describe.skipIf(missing("tmux"))("Claude", () => {
  test("waits with its plan, and ends on SIGKILL", async () => {
    await using room = await new RealRoom().open();
    const claude = await room.start("claude-plan");
    await claude.prompt("[[plan]] [[sh ./hold planned]]");
    await claude.where("show a plan", (card) => card.ask?.kind === "plan");
    await claude.choose(/Yes/);
    await room.holding("planned");
    const { pid } = await claude.goes("running", "waiting", "running");
    process.kill(pid, "SIGKILL");
    await claude.where("end", ({ status }) => status === "ended", 2000);
  });

  test("pauses at a subscription's limit", async () => {
    await using room = await new RealRoom({ subscription: true }).open();
    const claude = await room.start("claude");
    await claude.prompt("[[limit]]");
    expect((await claude.goes("running", "paused")).turn_error.class).toBe("rate_limit");
    await claude.shows(/continue automatically/);
    await claude.goes("running", "paused");
  });
});
