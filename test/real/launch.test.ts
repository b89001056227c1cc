import { describe, expect, test } from "bun:test";
import { readText } from "../../src/os/files.ts";
import { missing } from "../rig/programs.ts";
import { RealRoom, reviewHooks } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

const AWKWARD = `--help 'single' "double" $HOME \`id\`\nsecond line`;

describe.skipIf(missing("tmux"))("a launch of the real CLI", () => {
  test.each([
    ["claude", "claude-sonnet-5-6", ["--name", "given name"]],
    ["codex", "gpt-6.3-astra-mini", ["-c", "model_context_window=100000"]],
  ])("gives %s its model, effort, prompt and further arguments", async (kind, id, args) => {
    await using room = await new RealRoom().open();
    const agent = await room.start(kind, "--model", id, "--effort", "high", AWKWARD, "--", ...args);
    const card = await agent.where(
      "be done",
      ({ status, model, context }) => status === "success" && model.effort !== null && context.window !== null,
    );
    expect(room.model.prompts).toMatchObject([{ text: AWKWARD, model: id }]);
    expect(card.model).toMatchObject({ id, effort: "high" });
    if (kind === "claude") await agent.shows(/given name/);
    else expect(card.context.window).toBeLessThanOrEqual(100_000);
  });

  test("takes a layout of the built-in profiles into a worktree", async () => {
    await using room = await new RealRoom().open();
    await room.ok(["agents", "planner,coder+reviewer", "-w", "feat-b", "[[say planned]]"]);
    await room.reaches("@planner#feat-b", "success", 40_000);
    for (const handle of ["@coder", "@reviewer"])
      expect(await room.ok(["message", handle, "--wait", "[[say here]]"])).toBe("here\n");
    expect((await room.agents()).map(({ kind, placement }) => `${kind} ${placement.branch}`).sort()).toEqual([
      "claude feat-b",
      "claude feat-b",
      "codex feat-b",
    ]);
  });

  // Claude refuses its yolo mode to root, which a network namespace makes of everyone.
  test.each([
    ["claude-plan", /plan mode on/],
    ["claude-ask", /manual mode on/],
    ["claude-auto", /auto mode on/],
  ])("opens %s", async (spec, footer) => {
    await using room = await new RealRoom().open();
    const claude = await room.start(spec);
    await claude.shows(footer);
    expect((await claude.card()).status).toBe("idle");
  });

  test.each([
    ["codex-ask", { approval_policy: "on-request" }],
    ["codex-auto", { approvals_reviewer: "auto_review" }],
    ["codex-yolo", { approval_policy: "never", sandbox_policy: { type: "danger-full-access" } }],
    ["codex-plan", { sandbox_policy: { type: "workspace-write" } }],
  ])("opens %s", async (spec, policy) => {
    await using room = await new RealRoom().open();
    const codex = await room.start(spec, "hello there");
    const { transcript_path, pid } = await codex.where("be done", ({ status }) => status === "success");
    const rows = Bun.JSONL.parse(room.read(transcript_path)) as { type: string; payload: object }[];
    expect(rows.find(({ type }) => type === "turn_context").payload).toMatchObject(policy);

    process.kill(pid, "SIGKILL");
    const { evidence } = await codex.where("end", ({ status }) => status === "ended", 2000);
    expect(evidence.source).toBe("process");
  });

  test("with hooks installed too counts each event once, and keeps the user's statusline and hooks", async () => {
    await using room = new RealRoom();
    room.claudeSettings({
      statusLine: { type: "command", command: `echo "my line: $(grep -o context_window_size)"` },
      hooks: { Stop: [{ hooks: [{ type: "command", command: "echo ran >>~/mine" }] }] },
    });
    await room.open();
    await (await room.start("claude")).shows(/my line: context_window_size/);
    await room.ok(["hooks", "install"]);
    room.release("once");

    const claude = await room.start("claude");
    await claude.shows(/my line: context_window_size/);
    const codex = await room.start("codex");
    for (const agent of [claude, codex]) {
      await agent.prompt("[[sh ./hold once]] [[say finished]]");
      expect((await agent.goes("running", "success")).stats.tool_calls).toEqual({ Bash: 1 });
    }
    expect(await until("the user's hook", () => readText(`${room.home}/mine`))).toBe("ran\n");
    expect(await room.agents()).toHaveLength(3);
  });
});

describe.skipIf(missing("tmux"))("an agent typed by hand, with no hooks", () => {
  test("is followed by its status file if it is Claude", async () => {
    await using room = await new RealRoom({ project: "my app.v2" }).open();
    const claude = await room.typeByHand("claude");
    expect(await claude.where("be tracked", ({ tracked }) => tracked)).toMatchObject({
      status: "idle",
      tip: "rimz hooks install claude",
    });
    await claude.prompt("[[sh ./guarded typed]] [[say finished]]");
    await claude.choose(/Yes/);
    await claude.goes("running", "waiting", "running");
    room.release("typed");
    const done = await claude.where("be done", ({ status }) => status === "success");
    expect(done).toMatchObject({ evidence: { source: "transcript" }, session_id: room.model.prompts[0].session });
    await claude.prompt("/clear");
    await claude.where("start afresh", (card) => card.status === "idle" && card.session_id !== done.session_id);
    await claude.prompt("[[limit]]");
    await claude.where("pause", ({ status }) => status === "paused");

    process.kill((await claude.card()).pid, "SIGKILL");
    await claude.where("end", ({ status }) => status === "ended", 2000);
  });

  test("is followed by its title if it is a Codex whose hooks were not trusted", async () => {
    await using room = new RealRoom();
    await room.ok(["hooks", "install", "codex"]);
    await room.open();
    const codex = await room.typeByHand("codex");
    await reviewHooks(codex, "Continue without");
    await codex.prompt("[[slow 1]] [[say finished]]");
    expect((await codex.goes("running", "idle")).tip).toBe("trust the hooks: /hooks in Codex");
  });

  test("is not tracked if it is Codex", async () => {
    await using room = await new RealRoom().open();
    const codex = await room.typeByHand("codex");
    await codex.prompt("[[say finished]]");
    await codex.shows(/• finished/);
    await room.sidebarShows(/codex · not tracked/);
    const card = await codex.goes();
    expect(card).toMatchObject({ tracked: false, tip: "rimz hooks install codex" });

    process.kill(card.pid, "SIGKILL");
    await codex.where("end", ({ status }) => status === "ended", 2000);
  });
});
