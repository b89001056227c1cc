import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

const filesOf = (room: TestRoom) => readdirSync(room.home, { recursive: true }).sort();

describe.skipIf(missing("tmux"))("the demo", () => {
  test("has scripted agents that ask, take an answer and fail, and leaves nothing behind", async () => {
    await using room = new TestRoom();
    const before = filesOf(room);
    const terminal = new Terminal(room, [room.rimz, "demo"]);
    await terminal.shows(/Its agents are scripted/);
    await terminal.shows(/✓ docs · scripted/);
    await terminal.shows(/◉ Build/);
    await terminal.click(/Drop the old/);
    await terminal.shows(/Your answer/);
    terminal.type("keep it\r");
    await terminal.shows(/Going with: keep it/);
    await terminal.shows(/! migrate/);
    await terminal.shows(/✓ rates/);
    expect((await room.run(["tmux", "list-sessions"])).exitCode).toBe(1);
    terminal.type("\x02d");
    expect(await terminal.process.exited).toBe(0);
    await until("its processes to end", () => room.processes().length === 0);
    expect(filesOf(room)).toEqual([...before, ".rimz", ".rimz/cache"].sort());
  });

  test("is what a machine without agents gets; with no terminal it is printed, and removed once its tmux ends", async () => {
    await using room = new TestRoom();
    const welcome = await room.cli(["welcome"]);
    expect(welcome).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("No agent CLI is installed") });
    expect(welcome.stdout).toMatch(/\? rates · scripted[\s\S]*Drop the old rates table\?[\s\S]*attach-session/);
    await room.run([
      "sh",
      "-c",
      welcome.stdout
        .trim()
        .split("\n")
        .at(-1)
        .replace(/attach-session.*/, "kill-server"),
    ]);
    await until("the demo to be removed", () => readdirSync(join(room.home, ".rimz/cache")).length === 0);
  });

  test("gives way to the directory's own room where an agent is installed", async () => {
    await using room = new TestRoom();
    room.write(join(room.bin, "claude"), "#!/bin/sh\n", 0o755);
    expect(await room.ok(["welcome"])).toMatch(/⌘ project[\s\S]*rimz agents claude[\s\S]*attach-session -t project-/);
  });
});
