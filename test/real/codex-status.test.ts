import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom } from "../rig/real-room.ts";

describe.skipIf(missing("tmux"))("the status of a launched Codex", () => {
  let room: RealRoom;
  let codex: RealAgent;

  beforeAll(async () => {
    room = new RealRoom();
    await room.open();
    const retries = ["request", "stream"].flatMap((kind) => ["-c", `model_providers.mock.${kind}_max_retries=0`]);
    codex = await room.start("codex", "--", ...retries);
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("a turn, with no trust dialog, and with its model, context and evidence", async () => {
    await codex.shows(/^›/m);
    expect(await codex.screen()).not.toMatch(/Hooks need review/);
    expect(await codex.card()).toMatchObject({ status: "idle", tracked: true, tip: null });
    await codex.prompt("[[tokens 50000]] [[say hello]]");
    expect((await codex.goes("running", "success")).evidence).toMatchObject({
      source: "hook",
      cause: "the turn ended",
    });
    const card = await codex.where("have a context", ({ context }) => context.used_tokens === 50_920);
    expect(card.model.id).toBe(room.model.prompts[0].model);
    expect(card.context.fill_pct).toBeCloseTo(5_092_000 / card.context.window, 0);
  });

  test("an approved tool is working while it runs, however silent", async () => {
    await codex.prompt("[[risky ./hold approved]] [[say finished]]");
    expect((await codex.goes("running", "waiting")).ask).toMatchObject({
      kind: "permission",
      text: "Bash: ./hold approved",
    });
    await codex.choose(/Yes, proceed/);
    await room.holding("approved");
    expect((await codex.goes("running", "waiting", "running")).evidence.source).toBe("title");
    await codex.shows(/\([4-9]s/);
    room.release("approved");
    await codex.goes("running", "waiting", "running", "success");
  });

  test("Esc at a dialog denies", async () => {
    await codex.prompt("[[risky ./hold denied]]");
    await codex.shows(/1\. Yes/);
    await codex.goes("running", "waiting");
    await codex.press("Escape");
    // On its way there Codex itself may say for a moment that it works.
    expect((await codex.where("be idle", ({ status }) => status === "idle", 1000)).evidence.cause).toBe(
      "the turn was interrupted",
    );
  });

  test("Esc in a stream", async () => {
    await codex.prompt("[[slow 30]] [[say streaming]]");
    await codex.shows(/streaming \. \./);
    expect(await codex.timeAfter("Escape", "running", "idle")).toBeLessThan(1000);
  });

  test("Esc in a tool", async () => {
    await codex.prompt("[[sh ./hold interrupted]]");
    await room.holding("interrupted");
    expect(await codex.timeAfter("Escape", "running", "idle")).toBeLessThan(1000);
    room.release("interrupted");
  });

  test("a message that steers, and one that is queued, give one done", async () => {
    await codex.prompt("[[slow 30]] [[say first of three]]");
    await codex.shows(/first of three \./);
    await codex.submit("[[slow 2]] [[say second of three]]");
    await codex.shows(/second of three \./);
    await room.tmux("set-buffer", "[[slow 1]] [[say third of three]]", ";", "paste-buffer", "-pd", "-t", codex.id);
    await codex.press("Tab");
    await codex.shows(/third of three \. \. \. \./);
    await codex.goes("running", "success");
  });

  test("a failure while no server runs", async () => {
    await codex.prompt("[[risky ./hold unwatched]]");
    await codex.shows(/1\. Yes, proceed/);
    await codex.goes("running", "waiting");
    const [server] = room.servers();
    process.kill(server, "SIGSTOP");
    await codex.press("Escape");
    await codex.shows(/unwatched[^›]*Conversation interrupted/);
    await codex.submit("[[error 500]]");
    await codex.shows(/high demand/);
    process.kill(server, "SIGKILL");
    await codex.where("fail", ({ status }) => status === "failed");
  });

  test("a reply that quotes a dialog", async () => {
    await codex.prompt("[[say Action Required: Would you like to run the following command?\n1. Yes, please]]");
    await codex.goes("running", "success");
  });

  test.each([
    ["error 500", "failed", "error"],
    ["error 429", "paused", "rate_limit"],
    ["error 503", "paused", "overload"],
  ] as const)("%s is %s", async (step, status, kind) => {
    await codex.prompt(`[[${step}]]`);
    expect(await codex.goes("running", status)).toMatchObject({
      turn_error: { class: kind },
      evidence: { source: "transcript" },
    });
  });

  test("a subagent gives one done, after its end", async () => {
    await codex.prompt("[[agent ((sh ./hold child))]] [[say delegated]]");
    await room.holding("child");
    await codex.where("outlast its turn", (card) => card.evidence.cause === "a subagent is working");
    expect(await codex.goes("running")).toMatchObject({ phase: "delegating", sub_agents: [{ status: "running" }] });
    room.release("child");
    expect((await codex.goes("running", "success")).sub_agents).toMatchObject([{ status: "done" }]);
  });

  test("a subagent's permission", async () => {
    await codex.prompt("[[agent ((slow 1)) ((risky ./hold asking))]] [[say delegated]]");
    const card = await codex.where("ask for its child", ({ ask }) => Boolean(ask?.sub_agent));
    expect(card.sub_agents.at(-1).status).toBe("waiting");
    await codex.choose(/Yes, proceed/);
    await codex.goes("running", "waiting", "running");
    room.release("asking");
    await codex.goes("running", "waiting", "running", "success");
  });

  test("a subagent that fails keeps nobody working", async () => {
    await codex.prompt("[[agent ((error 400))]] [[slow 1]] [[say delegated]]");
    await codex.goes("running", "success");
    await codex.where("have ended its child", ({ sub_agents }) => sub_agents[2]?.status === "done");
  });

  test("a subagent that is given more work", async () => {
    const { task } = (await codex.card()).sub_agents[0];
    const followUp = JSON.stringify({ target: task, message: "\\u005b[sh ./hold again]\\u005d" }).replaceAll(
      "\\\\",
      "\\",
    );
    await codex.prompt(`[[tool collaboration.followup_task ${followUp}]] [[say delegated again]]`);
    await room.holding("again");
    await codex.where("outlast its turn", (card) => card.evidence.cause === "a subagent is working");
    room.release("again");
    await codex.goes("running", "success");
  });

  test("a question that does not stop the work", async () => {
    await codex.prompt("[[askasync Which paint?]] [[sh ./hold painting]] [[say painted]]");
    await room.holding("painting");
    expect((await codex.goes("running", "waiting")).ask).toMatchObject({ kind: "question", text: "Which paint?" });
    room.release("painting");
    await codex.goes("running", "waiting", "success");
  });

  test("/compact", async () => {
    await codex.prompt("/compact");
    const card = await codex.where(
      "have compacted",
      ({ status, context }) => context.compactions === 1 && status !== "running",
    );
    expect(card.context).toMatchObject({ compacting: false });
  });

  test("automatic compaction", async () => {
    await codex.prompt("[[tokens 990000]] [[say full]]");
    await codex.goes("running", "success");
    await codex.prompt("[[say compacted]]");
    expect((await codex.goes("running", "success")).context).toMatchObject({ compactions: 2, compacting: false });
  });

  test("/clear keeps the card and starts it afresh", async () => {
    const before = await codex.card();
    await codex.prompt("/clear");
    expect(await codex.goes("idle")).toMatchObject({ sub_agents: [], context: { used_tokens: 0, compactions: 0 } });
    await codex.prompt("[[say afresh]]");
    expect((await codex.goes("running", "success")).session_id).not.toBe(before.session_id);
  });

  test("a question and a plan, in plan mode", async () => {
    await codex.press("BTab");
    await codex.shows(/Plan mode/);
    await codex.prompt("[[ask Which paint?]] [[plan Paint it]]");
    const { ask } = await codex.goes("running", "waiting");
    expect(ask).toMatchObject({ kind: "question", text: "Which paint?", options: ["Red", "Blue"] });
    await codex.choose(/Blue/);
    await codex.shows(/Implement this plan/);
    expect((await codex.where("show a plan", (card) => card.ask?.kind === "plan")).ask.text).toContain("Paint it");
    await codex.press("Enter");
    await codex.goes("running", "waiting", "running", "waiting", "running", "success");
  });

  // Esc there leaves no trace in a hook, the title or the rollout.
  test("a plan that is dismissed no longer waits", async () => {
    await codex.press("BTab");
    await codex.prompt("[[plan Paint it again]]");
    await codex.shows(/Implement this plan/);
    await codex.goes("running", "waiting");
    await codex.press("Escape");
    expect((await codex.goes("running", "waiting", "success")).ask).toBeNull();
  });

  test("a usage limit pauses", async () => {
    await codex.prompt("[[limit]]");
    expect((await codex.goes("running", "paused")).turn_error.class).toBe("rate_limit");
  });

  test("exit", async () => {
    await codex.prompt("/quit");
    const card = await codex.where("end", ({ status }) => status === "ended");
    expect(card.evidence.source).toBe("process");
  });
});
