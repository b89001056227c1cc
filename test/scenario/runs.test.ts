import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listDirectory } from "../../src/os/files.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("a supervised run", () => {
  let room: TestRoom;
  beforeAll(async () => {
    room = await new TestRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  const run = (prompt: string, ...flags: string[]) => room.cli(["agents", "scripted", prompt, "-p", ...flags]);
  const background = async (prompt: string, ...flags: string[]) => (await run(prompt, "--bg", ...flags)).stdout.trim();
  const recordOf = async (ref: string) => (await room.json(["agents", "show", ref])).run;
  const isClosed = (pane: string) =>
    until(`${pane} to close`, async () => !(await room.panes()).some(({ id }) => `tmux:${id}` === pane));
  const killServer = () => room.servers().map((pid) => process.kill(pid, "SIGKILL"));

  test("prints only the answer, from a script with no room open", async () => {
    await using fresh = new TestRoom();
    const refused = await fresh.cli(["agents", "scripted", "go on", "-p", "--cwd", ".."]);
    expect([refused.stderr, fresh.servers()]).toEqual([expect.stringContaining("home directory"), []]);
    const ran = await fresh.cli(["agents", "scripted", "[[say a first word]][[say all done]]", "-p"]);
    expect(ran).toEqual({ exitCode: 0, stdout: "all done\n", stderr: "" });
    await until("its agent to go", async () => (await fresh.agents()).length === 0);
  });

  test("gives its record, which outlives its pane", async () => {
    const ran = await room.cli(["agents", "scripted", "-p", "--stdin", "Explain", "--output-format", "json"], {
      stdin: "\ufeffa log [[say because]]\r\n",
    });
    const record = JSON.parse(ran.stdout);
    expect(record).toMatchObject({
      ...{ kind: "scripted", status: "completed", last_message: "because", worktree_path: room.project },
      ...{ prompt: "Explain\n\n<stdin>\na log [[say because]]\n</stdin>", cost_usd: 0.008, failure_tail: null },
    });
    await isClosed(record.pane_id);
    expect(await recordOf(record.run_id)).toMatchObject({ agent_name: record.agent_name, status: "completed" });
    expect(await room.ok(["agents", "wait", record.run_id])).toBe("because\n");
    expect(await room.ok(["agents", "show", record.agent_name])).toMatch(/run +run_\w+ · completed\n/);
  });

  test("streams each message once, its statuses, and one end", async () => {
    const { stdout } = await run("[[say one]][[work 0.1]][[say two]]", "--output-format", "stream-json");
    const events = Bun.JSONL.parse(stdout) as Record<string, string>[];
    const of = (type: string) => events.filter((event) => event.type === type);
    expect(of("message").map(({ text }) => text)).toEqual(["one", "two"]);
    expect(of("status").map(({ status }) => status)).toEqual(["running", "success"]);
    expect(of("end")).toEqual([events.at(-1)]);
    expect(events.at(-1)).toMatchObject({ status: "completed", last_message: "two" });
  });

  test.each([
    ["[[fail The model broke]]", [], 1, /failed: The model broke\n.*its pane:.*✗ The model broke/s],
    ["[[limit]]", [], 1, /failed: Usage limit reached/],
    ["[[ask Which one?]]", ["--timeout", "3s"], 124, /waits for an answer: Which one\?\n.*timed out: it had 3s/s],
  ])("%s ends with its own code, and its agent gone", async (prompt, flags, exitCode, stderr) => {
    expect(await run(prompt, "-n", "solo", ...flags)).toMatchObject({
      exitCode,
      stdout: "",
      stderr: expect.stringMatching(stderr),
    });
    expect((await room.agent("solo")).status).toBe("ended");
  });

  test("can reuse a name at once", async () => {
    for (const word of ["one", "two"]) expect((await run(`[[say ${word}]]`, "-n", "again")).stdout).toBe(`${word}\n`);
  });

  test.each([
    [["scripted", "-p"], /needs a prompt/],
    [["scripted,term", "go on", "-p"], /one agent/],
    [["scripted", "go on", "--timeout", "5s"], /--timeout is for a supervised run/],
    [["scripted", "go on", "-p", "--timeout", "soon"], /takes a duration/],
    [["scripted", "go on", "-p", "--detach"], /add --bg/],
    [["scripted", "go on", "-p", "--bg", "--output-format", "stream-json"], /no stream/],
    [["scripted", "go on", "-p", "--max-attempts", "2"], /add --verify/],
    [["scripted", "go on", "-p", "--verify", "true", "--max-attempts", "0"], /from 1 to 100/],
    [["scripted", "go on", "-p", "--cwd", ".."], /home directory/],
  ])("refuses %j", async (args, stderr) => {
    expect(await room.cli(["agents", ...args])).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(stderr) });
  });

  test.each(["SIGINT", "SIGTERM"])("is canceled by %s", async (signal) => {
    const argv = [room.rimz, "agents", "scripted", "[[work 99]]", "-p", "-n", "busy"];
    const caller = Bun.spawn(argv, { cwd: room.project, env: room.env, stderr: "pipe" });
    const { pid } = await room.reaches("busy", "running");
    caller.kill(signal);
    expect(await caller.exited).toBe(130);
    expect(room.processes()).not.toContain(pid);
  });

  test("tells its waiters when it is stopped, or its agent is killed", async () => {
    const [stopped, killed] = [await background("[[work 99]]"), await background("[[say so far]][[work 99]]")];
    const waiting = room.cli(["agents", "wait", stopped, killed, "--json"]);
    await room.shows(await room.reaches(killed, "running"), /● so far[^$]*Read/);
    process.kill((await room.agent(killed)).pid, "SIGKILL");
    await room.ok(["agents", "stop", (await recordOf(stopped)).run_id]);
    const { exitCode, stdout } = await waiting;
    expect(exitCode).toBe(130);
    expect(JSON.parse(stdout)).toMatchObject({
      [stopped]: { status: "canceled", exit: 130 },
      [killed]: { status: "failed", exit: 1, error: "ended by signal 9", last_message: "so far" },
    });
  });

  test("races others by the nouns of their names, and a wait's timeout leaves it running", async () => {
    const [slow, quick] = [await background("[[ask Go?]]"), await background("[[say first]]")];
    const [slowNoun, quickNoun] = [slow, quick].map((name) => name.split("-")[1]);
    expect(await room.ok(["agents", "wait", slowNoun, quickNoun, "--any"])).toBe(
      `--- ${quickNoun} (completed) ---\nfirst\n`,
    );
    expect((await room.cli(["agents", "wait", slow, "--timeout", "1s"])).exitCode).toBe(124);
    await room.type(await room.reaches(slow, "waiting"), "yes");
    expect(await room.ok(["agents", "wait", slow, "--stream", "--from-start"])).toBe("Going with: yes\n");
  });

  test("takes a message that was parked for it, and appends that answer", async () => {
    const name = await background("[[ask Go?]]");
    const agent = await room.reaches(name, "waiting");
    await room.ok(["message", `@${name}`, "[[say and more]]"]);
    expect((await room.json(["agents", "show", name])).messages).toMatchObject([{ text: "[[say and more]]" }]);
    await room.type(agent, "yes");
    expect(await room.ok(["agents", "wait", name])).toBe("Going with: yes\n\n---\n\nand more\n");
  });

  test("with --keep leaves an agent at rest, for which a wait means its next turn", async () => {
    expect((await run("[[work 99]]", "--keep", "-n", "kept", "--timeout", "3s")).exitCode).toBe(124);
    await room.reaches("kept", "idle");
    await room.ok(["message", "@kept", "[[work 0.3]][[say still here]]"]);
    expect(await room.ok(["agents", "wait", "kept"])).toBe("still here\n");
  });

  test("times out with nobody waiting, across a restart of the server", async () => {
    const name = await background("[[work 99]]", "--timeout", "2s");
    killServer();
    await room.reaches(name, "ended");
    expect((await recordOf(name)).status).toBe("timed_out");
  });

  test("is sent back until its check passes, each of which runs once although the server is killed", async () => {
    const check = 'echo "$SECRET" >>checks; until [ -e go ]; do sleep 0.05; done; cat hint; [ $(wc -l <checks) = 2 ]';
    room.write("project/hint", "[[say mended]]");
    const args = ["agents", "scripted", "[[say tried]]", "-p", "--verify", check];
    const ran = room.cli(args, { env: { SECRET: "hunter-two" } });
    await until("the check to start", () => existsSync(join(room.project, "checks")));
    killServer();
    room.write(join(room.project, "go"), "");
    expect(await ran).toMatchObject({ exitCode: 0, stdout: "mended\n" });
    expect(room.read("project/checks")).toBe("hunter-two\nhunter-two\n");
    await until("its files to go", () => listDirectory(join(room.state, "checks")).length === 0);
    for (const file of ["room.db", "room.db-wal"])
      expect(readFileSync(join(room.state, file)).includes("hunter-two")).toBe(false);
  });

  test("exits 123 when its check never passes, and a timeout ends a check", async () => {
    const failed = await run("[[say tried]]", "--verify", "echo '[[say again]]'; exit 7", "--max-attempts", "2");
    expect(failed).toMatchObject({
      exitCode: 123,
      stdout: "",
      stderr: expect.stringMatching(/exited with 7 on attempt 2/),
    });
    expect(
      (await run("[[say tried]]", "--verify", "sleep 99 & echo $! >sleeper; wait", "--timeout", "3s")).exitCode,
    ).toBe(124);
    expect(room.processes()).not.toContain(Number(room.read("project/sleeper")));
  });

  test("an agent that is to stop when idle does so, unless the user has more for it", async () => {
    const agent = await room.launch("scripted", "[[ask Go?]]", "-n", "tired");
    await room.reaches("tired", "waiting");
    expect(await room.ok(["agents", "stop", "tired", "--when-idle"])).toBe("@tired will stop after 3m of rest\n");
    await room.type(agent, "yes");
    expect((await room.reaches("tired", "success")).idle_stop).toMatchObject({ after_secs: 180 });
    await room.ok(["message", "@tired", "--wait", "[[say more]]"]);
    expect(await room.agent("tired")).not.toHaveProperty("idle_stop");
    await room.ok(["agents", "stop", "tired", "--when-idle", "1s"]);
    killServer();
    expect((await room.reaches("tired", "ended")).evidence.cause).toBe("stopped when idle");
    await isClosed(agent.placement.pane);
  });
});
