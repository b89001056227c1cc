import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

// Claude's auto mode checks each tool call with a server that the scripted model lacks.
describe.skipIf(missing("tmux")).each([
  ["claude", "claude-ask"],
  ["codex", "codex"],
])("a run of the real %s", (kind, withTools) => {
  let room: RealRoom;
  beforeAll(() => {
    room = new RealRoom();
    room.claudeSettings({ permissions: { defaultMode: "default", allow: ["Bash(./hold:*)", "Bash(rimz:*)"] } });
  });
  afterAll(() => room[Symbol.asyncDispose]());

  const run = (spec: string, prompt: string, ...flags: string[]) =>
    room.cli(["agents", spec, prompt, "-p", ...(flags.includes("--timeout") ? [] : ["--timeout", "50s"]), ...flags]);

  test("opens the room, and prints the answer alone", async () => {
    expect(await run(kind, "[[say the answer]]")).toEqual({ exitCode: 0, stdout: "the answer\n", stderr: "" });
    await room.open();
    await until("its agent to go", async () => (await room.agents()).length === 0);
  });

  test("gives a record with its tokens, and leaves its transcript whole", async () => {
    const record = JSON.parse((await run(kind, "[[tokens 5000]] [[say counted]]", "--output-format", "json")).stdout);
    expect(record).toMatchObject({ kind, status: "completed", last_message: "counted", permission_mode: "auto" });
    expect(record.input_tokens).toBeGreaterThanOrEqual(5000);
    if (kind === "claude") expect(record.cost_usd).toBeGreaterThan(0);
    await room.reaches(record.agent_id, "ended");
    expect(room.read(record.transcript_path)).toContain('"text":"counted"');
  });

  test("streams its message once", async () => {
    const { stdout } = await run(kind, "[[say streamed]]", "--output-format", "stream-json");
    const events = (Bun.JSONL.parse(stdout) as { type: string }[]).filter(({ type }) => type !== "status");
    expect(events).toMatchObject([
      { type: "message", text: "streamed" },
      { type: "end", status: "completed" },
    ]);
  });

  test("fails on an API error", async () => {
    const { exitCode, stdout, stderr } = await run(kind, "[[error 400]]");
    expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: "" });
    expect(stderr).toMatch(/failed: .*its pane:.*transcript: /s);
  });

  test("is sent back once by a check that fails once", async () => {
    room.write("project/hint", "[[say mended]]");
    const check = "cat hint; [ -e checked ] || { touch checked; exit 1; }";
    expect(await run(kind, "[[say tried]]", "--verify", check)).toMatchObject({ exitCode: 0, stdout: "mended\n" });
    expect(room.model.prompts.filter(({ text }) => text.includes("VERIFY_REPORT"))).toHaveLength(1);
  });

  test("that is killed in a tool tells its waiter", async () => {
    const name = (await run(withTools, "[[sh ./hold killed]]", "--bg")).stdout.trim();
    await room.holding("killed");
    const waiting = room.cli(["agents", "wait", name]);
    process.kill((await room.agent(name)).pid, "SIGKILL");
    expect(await waiting).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/failed: /) });
    room.release("killed");
  });

  test("that is kept is at rest after Ctrl+C", async () => {
    const argv = [room.rimz, "agents", withTools, "[[sh ./hold kept]]", "-p", "--keep", "-n", "kept"];
    const caller = Bun.spawn(argv, { cwd: room.project, env: room.env, stderr: "ignore" });
    await room.holding("kept");
    caller.kill("SIGINT");
    expect(await caller.exited).toBe(130);
    await room.reaches("kept", "idle");
    await room.ok(["agents", "stop", "kept"]);
  });

  if (kind === "codex")
    test("in its sandbox reaches neither a command nor a folder outside its checkout", async () => {
      room.write(
        "project/try",
        `rimz subagents codex "go on" --cwd "${room.bin}"; rimz agents codex "go on" -p --verify true`,
      );
      await run(kind, "[[sh sh try >tried 2>&1]] [[say done]]");

      expect(room.read("project/tried")).toMatch(
        /^error: .* is outside your checkout\n.*\nerror: a sandboxed agent may/,
      );
      expect(room.model.prompts.filter(({ text }) => text.trim() === "go on")).toEqual([]);
    });

  test("is refused where it would ask for trust, and runs in a worktree of a trusted repository", async () => {
    const nested = join(room.project, "nested");
    mkdirSync(nested);
    await room.run(["git", "init", "-q"], { cwd: nested });
    const refused = await run(kind, "go on", "--cwd", nested);
    expect(refused).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/whether to trust ~\/project\/nested/),
    });
    const asking = await room.start(kind, "--cwd", nested);
    await asking.shows(/Trust this/);
    await room.ok(["agents", "stop", asking.ref]);

    await room.run(["git", "worktree", "add", "../tree"]);
    expect((await run(kind, "[[say in a tree]]", "--cwd", "../tree")).stdout).toBe("in a tree\n");
  });

  test("launches a subagent from its shell tool, and ends only after the report", async () => {
    room.write("project/task.md", "Look around\n[[say found it]]");
    const other = kind === "claude" ? "codex" : "claude";
    const prompt = `[[sh rimz subagents ${other} --prompt-file task.md]] [[say delegated]]`;
    const { exitCode, stdout } = await run(withTools, prompt);
    expect({ exitCode, stdout }).toEqual({
      exitCode: 0,
      stdout: expect.stringMatching(/^delegated\n\n---\n\necho.*SUBAGENT_REPORT/s),
    });
    const [report, ...more] = room.model.prompts.filter(({ text }) => text.includes("SUBAGENT_REPORT"));
    expect(more).toEqual([]);
    expect(room.read(/response: (\S+)/.exec(report.text)[1])).toBe("found it\n");
  });
});
