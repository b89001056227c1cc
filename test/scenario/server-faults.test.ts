import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { processTable } from "../../src/os/process-table.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

const call = (tool: string, id: number) => ({ type: "tool_started", tool, call: String(id) });
const ask = (text: string) => ({ type: "asked", call: "q", ask: { kind: "question", text } });

async function server(room: TestRoom): Promise<number> {
  return until("one server", () => (room.servers().length === 1 ? room.servers()[0] : undefined));
}

describe.skipIf(missing("tmux"))("the room's server", () => {
  test("loses and repeats no event when it is killed again and again", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    let killing = true;
    const writers = ["A", "B", "C"].map(async (tool) => {
      let count = 0;
      while (killing) await room.report(agent, call(tool, count++));
      return [tool, count];
    });
    // The pauses are the input here: they spread the kills over start-up, the backlog and steady work.
    for (const pause of await fc.sample(fc.integer({ min: 0, max: 250 }), { seed: 3, numRuns: 15 })) {
      const pid = await server(room);
      await Bun.sleep(pause);
      // A child that the last server had just forked looks like a server for a moment.
      await room.run(["sh", "-c", `kill -9 ${pid}`]);
      await until("the server to die", () => !processTable.info(pid));
    }
    killing = false;
    expect(room.serverLog()).not.toContain("restarting");
    const written = Object.fromEntries(await Promise.all(writers));
    expect((await room.agent(agent.id)).stats.tool_calls).toEqual(written);
    expect((await room.panes()).filter((pane) => pane.sidebar)).toHaveLength(2);
    expect(await room.tmux("list-windows", "-t", "rimz-helper", "-F", "window")).toBe("window");
    await until("one control client", async () => (await room.tmux("list-clients", "-F", "client")) === "client");
  });

  test("remembers nothing of a launch that failed half way", async () => {
    await using room = await new TestRoom().open();
    // The agent's record is written before its launch file.
    rmSync(`${room.state}/launches`, { recursive: true, force: true });
    room.write(`${room.state}/launches`, "not a directory");
    expect((await room.cli(["agents", "scripted", "--bg", "--name", "ghost"])).exitCode).toBe(1);
    rmSync(`${room.state}/launches`);
    mkdirSync(`${room.state}/launches`);
    await room.launch("scripted", "--name", "ghost");
    expect(await room.agents()).toHaveLength(1);
  });

  test("has the sidebars back within two seconds of a kill, keys and all", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    const sidebar = await room.sidebar();
    process.kill(await server(room), "SIGKILL");
    await room.report(agent, ask("Still there?"));
    await room.shows(sidebar, /Still there/, 2000);
    await room.tmux("send-keys", "-t", sidebar, "n");
    await room.focusIsOn(agent);
  });

  test("catches up after it and its supervisor were both away, and drops the keys typed meanwhile", async () => {
    await using room = await new TestRoom().open();
    const [stays, leaves] = [await room.launch("scripted"), await room.launch("scripted")];
    const pid = await server(room);
    for (const victim of [processTable.info(pid).parent, pid]) process.kill(victim, "SIGKILL");
    await room.tmux("send-keys", "-t", await room.sidebar(), "?");
    await room.type(stays, "[[ask While away?]]");
    await room.type(leaves, "/exit");
    await room.shows(stays, /Your answer/);
    await until("the agent to exit", () => !processTable.info(leaves.pid));
    await room.reaches(stays.id, "waiting");
    expect((await room.reaches(leaves.id, "ended")).evidence.cause).toBe("exited with code 0");
    await room.sidebarShows(/While away/);
  });

  test("stalls no agent while it is frozen", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    const pid = await server(room);
    process.kill(pid, "SIGSTOP");
    await room.type(agent, "[[say one]] [[ask Frozen?]]");
    await room.shows(agent, /Your answer/);
    process.kill(pid, "SIGCONT");
    await room.sidebarShows(/Frozen\?/);
  });

  test("sets a malformed, unknown or 50 MB payload aside, and goes on", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    const pid = await server(room);
    const payloads = [
      ["claude", '{"session_id": "cut'],
      ["claude", "null"],
      ["claude", '{"session_id":"s","hook_event_name":"SomethingNew"}'],
      ["codex", '{"session_id":7,"hook_event_name":"Stop"}'],
      ["nobody", "{}"],
      [
        "claude",
        JSON.stringify({ session_id: "s", hook_event_name: "UserPromptSubmit", prompt: "x".repeat(50 << 20) }),
      ],
    ];
    for (const [kind, payload] of payloads)
      expect(await room.hook(payload, {}, kind)).toEqual({ exitCode: 0, stdout: "", stderr: "" });
    await room.report(agent, ask("Next?"));
    await room.sidebarShows(/Next\?/);
    expect(readdirSync(join(room.state, "spool/aside"))).toHaveLength(payloads.length);
    expect(await room.agents()).toHaveLength(1);
    expect(room.servers()).toEqual([pid]);
  });

  test("binds its socket again when the runtime directory is deleted, and serves callers that have another", async () => {
    await using room = await new TestRoom().open();
    const pid = await server(room);
    rmSync(join(room.env.XDG_RUNTIME_DIR, "rimz"), { recursive: true });
    expect(await room.agents()).toEqual([]);
    await room.ok(["agents", "list"], { env: { XDG_RUNTIME_DIR: room.env.TMPDIR } });
    expect(await server(room)).toBe(pid);
  });

  test("does not take a tmux that it cannot reach for the end of the room", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    const [tmuxPid, socket] = (await room.tmux("display", "-p", "#{pid} #{socket_path}")).split(" ");
    rmSync(socket);
    process.kill(await server(room), "SIGKILL");
    await until("the failure to be logged", () => room.serverLog().includes("cannot reach tmux"));
    // This makes tmux create its socket again.
    process.kill(Number(tmuxPid), "SIGUSR1");
    await room.reaches(agent.id, "idle");
  });

  test("refuses state from a newer build, and leaves it untouched", async () => {
    await using room = await new TestRoom().open();
    await room.tmux("kill-server");
    await until("the server to leave", () => room.servers().length === 0);
    const path = join(room.state, "room.db");
    const db = new Database(path);
    db.run("UPDATE migrations SET applied = 99");
    db.close();
    const bytes = readFileSync(path);
    expect(await room.cli(["start"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("newer RimZ") });
    expect(readFileSync(path)).toEqual(bytes);
  });

  test.skipIf(process.platform !== "linux")(
    "makes way for a newer build, never for an older one, and keeps no caller's secrets",
    async () => {
      await using room = await new TestRoom().open({ API_KEY: "secret" });
      const agent = await room.launch("scripted", "[[ask Survives?]]");
      expect(processTable.env(await server(room))).not.toHaveProperty("API_KEY");
      const newer = join(room.home, "builds");
      await room.ok(["agents", "list"], { env: { RIMZ_BUILDS: newer } });
      const pid = await server(room);
      expect(readlinkSync(`/proc/${pid}/exe`)).toStartWith(newer);
      await room.reaches(agent.id, "waiting");
      await room.type(agent, "yes");
      await room.sidebarShows(/✓ 1/);
      expect(room.servers()).toEqual([pid]);
    },
  );

  test.skipIf(process.platform !== "linux")(
    "writes to no pane and starts no process while its agents rest",
    async () => {
      await using room = await new TestRoom().open();
      await room.launch("scripted+scripted+scripted");
      await room.attach();
      const pid = await server(room);
      const writes = () => /syscw: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1];
      const control = await room.tmux("list-clients", "-t", "rimz-helper", "-F", "#{client_pid}");
      // Absence can only be seen over a span of time: here, two of the server's ticks.
      await until("two quiet seconds", async () => {
        const before = [writes(), processTable.children(pid)];
        await Bun.sleep(2200);
        return Bun.deepEquals(before, [writes(), [Number(control)]]);
      });
    },
  );
});
