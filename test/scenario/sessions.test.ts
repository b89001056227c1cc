import { describe, expect, test } from "bun:test";
import { mkdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { processTable } from "../../src/os/process-table.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

function openManager(room: TestRoom): Terminal {
  const script = '"$0" sessions; echo "exit $?"; stty -a | grep -o -- "-*icanon"; exec cat';
  return new Terminal(room, ["sh", "-c", script, room.rimz], { cols: 100, rows: 20 });
}

describe("the room manager", () => {
  test("shows live counts, enters a room by mouse or keys, and is back after each detach", async () => {
    await using room = await new TestRoom().open();
    mkdirSync(join(room.home, "other"));
    await room.ok(["start", "--no-attach", join(room.home, "other")]);
    const terminal = openManager(room);
    await terminal.shows(/▌ other {2}~\/other *\n▌ no agents/);
    await room.launch("scripted", "[[ask Which one?]]");
    await terminal.shows(/project {2}~\/project *\n {2}scripted ×1 {2}● 1 +1 session .*\n *\n▌ other/);

    await terminal.click(/project/);
    await terminal.shows(/▌ project/);
    await terminal.click(/project/);
    await terminal.shows(/Which one/);
    await room.tmux("detach-client", "-s", room.session);
    await terminal.shows(/2 rooms/);
    terminal.type("/oth\r");
    await terminal.shows(/No agents yet/);
    terminal.type("echo $((6 * 7))\r");
    await terminal.shows(/42/);
    terminal.type("\x02d");
    await terminal.shows(/2 rooms *\n \/ oth/);
    terminal.resize(24, 10);
    await terminal.shows(/^▌ no agents +\$– ?$/m);
    terminal.type("\x1b");
    await terminal.shows(/exit 0\nicanon/);
  });

  test("opens a room in a directory that is browsed to, and says why it cannot", async () => {
    await using room = new TestRoom();
    for (const name of ["code/api", "code/gone", ".hidden"]) mkdirSync(join(room.home, name), { recursive: true });
    const terminal = openManager(room);
    await terminal.shows(/No room is running/);
    terminal.type("n");
    await terminal.shows(/▌ ~ +this directory *\n +code\/ *\n +project\//);
    terminal.type("cod\t");
    await terminal.shows(/gone\//);
    rmSync(join(room.home, "code/gone"), { recursive: true });
    terminal.type("gon\t");
    await terminal.shows(/~\/code\/gone cannot be read/);
    terminal.type("\r");
    await terminal.shows(/gone is not a directory/);
    terminal.type("ncod\tapi\r");
    await terminal.shows(/No agents yet/);
    expect(await room.json(["list"])).toMatchObject([
      { project_root: join(room.home, "code/api"), running_on: "tmux" },
    ]);

    await room.tmux("kill-server");
    await terminal.shows(/No room is running/);
    terminal.type("n");
    await terminal.shows(/▌ ~\/code\/api +stopped room/);
    const manager = room.processes().find((pid) => processTable.argv(pid)[1] === "sessions") as number;
    process.kill(manager, "SIGTERM");
    await terminal.shows(/exit 143\nicanon/);
    expect(terminal.emulator.buffer.active.type).toBe("normal");
    expect(terminal.emulator.modes.mouseTrackingMode).toBe("none");
  });

  test("refuses without a terminal, and inside a session", async () => {
    await using room = await new TestRoom().open();
    expect(await room.cli(["sessions"])).toMatchObject({
      exitCode: 1,
      stdout: "",
      stderr: expect.stringMatching(new RegExp(`${room.session}  ~/project\n  for a list, run: rimz list\n$`)),
    });
    await room.type(await room.shell(), "rimz sessions");
    await room.shows(await room.shell(), /cannot run inside.*\n.*rimz attach/);
  });
});

test("list hides rooms that are long stopped, and attach opens one by its name", async () => {
  await using room = new TestRoom();
  expect(await room.cli(["ls"])).toMatchObject({
    exitCode: 0,
    stdout: "",
    stderr: expect.stringContaining("No rooms"),
  });
  await room.open();
  room.write(".rimz/ws/damaged/rimz-room.json", "{}");
  await room.type(await room.shell(), "rimz list");
  await room.shows(await room.shell(), /\(here\) +~\/project +tmux +\d+s ago/);

  await room.tmux("kill-server");
  await until("the server to end", () => room.servers().length === 0);
  for (const file of ["rimz-room.json", "room.db", "spool/log"]) {
    if (await Bun.file(join(room.state, file)).exists()) utimesSync(join(room.state, file), 1, 1);
  }
  expect(await room.cli(["list"])).toMatchObject({ stdout: "", stderr: expect.stringContaining("1 dormant room") });
  expect(await room.cli(["list", "--json"])).toEqual({ exitCode: 0, stdout: "[]\n", stderr: "" });
  expect(await room.ok(["list", "-a"])).toMatch(/~\/project +- +\d+d ago/);
  expect((await room.cli(["attach", room.session.slice(1)])).stderr).toContain(`did you mean ${room.session}?`);
  await room.ok(["attach", room.session, "--print"], { cwd: room.home });
  expect(await room.json(["list"])).toMatchObject([{ session_name: room.session, running_on: "tmux" }]);
});
