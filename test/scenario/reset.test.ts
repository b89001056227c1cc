import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRunning } from "../../src/os/process.ts";
import { processTable } from "../../src/os/process-table.ts";
import { send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { alter, closeRoom } from "../rig/stores.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

/** Starts a run that will not end by itself. Its `ended` is what the waiting command gave. */
async function startRun(room: TestRoom) {
  const ended = room.cli(["agents", "scripted", "[[work 600]]", "-p"]);
  await until("the run", async () => (await room.agents()).some(({ status }) => status === "running"));
  return { ended };
}

describe.skipIf(missing("tmux"))("reset", () => {
  test("rebuilds a room whose server is frozen, keeps its history, and spares other sessions", async () => {
    await using room = await new TestRoom().open();
    await room.tmux("new-session", "-d", "-s", "mine");
    const agent = await room.launch("scripted", "--name", "coder");
    await send(room, ["@coder", "[[say remembered]]"]);
    await room.reaches(agent.id, "success");
    const { ended } = await startRun(room);
    await room.type(await room.shell(), `sh -c 'trap "" HUP; echo $$ >~/pid; exec sleep 600' &`);
    const stubborn = processTable.info(
      await until("its pid", () => existsSync(`${room.home}/pid`) && Number(room.read("pid"))),
    );
    process.kill(room.servers()[0], "SIGSTOP");

    const reset = await room.cli(["reset", "--yes"]);
    expect(reset).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("Ended 2 agents and canceled 1 run.") });
    expect((await ended).exitCode).toBe(130);
    expect([processTable.info(agent.pid), isRunning(stubborn)]).toEqual([undefined, false]);
    expect(await room.agents()).toEqual([]);
    expect(await room.ok(["agents", "show", agent.id])).toContain("the room was reset");
    expect(await room.ok(["transcript", "--all"])).toContain("remembered");
    const [archive] = readdirSync(join(room.state, "archive"));
    expect(Buffer.from(Bun.gunzipSync(readFileSync(join(room.state, "archive", archive)))).toString()).toContain(
      "the room was reset",
    );
    await room.sidebar();
    await room.tmux("has-session", "-t", "=mine");
  });

  test("--hard erases the history and the files, and a waiter still hears that its run was canceled", async () => {
    await using room = await new TestRoom().open();
    const { ended } = await startRun(room);
    room.write(join(room.state, "shared/notes"), "scratch");
    const kept = room.write(join(room.state, "room.db.corrupt-1"), "set aside");
    expect((await room.cli(["reset", "--hard", "--yes", "--no-start"])).stderr).toMatch(/Erased[\s\S]*rimz start/);
    expect((await ended).exitCode).toBe(130);
    expect(readdirSync(room.state).sort()).toEqual(["rimz-room.json", "room.db.corrupt-1", "server.lock"]);
    expect([room.read(kept), room.servers()]).toEqual(["set aside", []]);
    await room.open();
    expect(await room.ok(["transcript", "--all"])).not.toContain("work 600");
  });

  test("needs a yes from the user, and works from one of the room's own panes", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    const refusal = async (args: string[], env = {}) => {
      const { exitCode, stderr } = await room.cli(["reset", ...args], { env });
      return `${exitCode} ${stderr}`;
    };
    expect(await refusal([])).toMatch(/^1 [\s\S]*pass --yes/);
    expect(await refusal(["--yes"], { RIMZ_AGENT_ID: agent.id })).toMatch(/^1 .*an agent cannot/);
    expect(await refusal(["--yes", "--zellij"])).toMatch(/^1 .*zellij/);
    expect(await refusal(["--yes"], { RIMZ_HOME: room.home })).toMatch(/^1 .*your home directory/);
    const terminal = new Terminal(room, [room.rimz, "reset"]);
    await terminal.shows(/Close the room of ~\/project/);
    terminal.type("\r");
    await terminal.shows(/Reset aborted; nothing changed/);
    expect(await terminal.process.exited).toBe(0);
    expect(await room.agents()).toHaveLength(1);

    const sessionPid = async () =>
      (await room.run(["tmux", "display", "-p", "-t", `=${room.session}:`, "#{pane_pid}"])).stdout.trim();
    await room.tmux("select-pane", "-t", await room.shell());
    const before = await room.tmux("list-panes", "-s", "-t", `=${room.session}:`, "-F", "#{pane_pid}");
    await room.type(await room.shell(), "rimz reset --yes");
    await until("a new session", async () => {
      const pid = await sessionPid();
      return pid && !before.split("\n").includes(pid);
    });
    expect(await room.ok(["agents", "show", agent.id])).toContain("the room was reset");
  });

  test("leaves a newer build's room untouched, as do gc and migrate", async () => {
    await using room = await new TestRoom().open();
    await closeRoom(room);
    alter(room, "UPDATE migrations SET applied = 99");
    const picture = () => [readdirSync(room.state).sort(), readFileSync(join(room.state, "room.db"))];
    const before = picture();
    for (const args of [
      ["reset", "--hard", "--yes"],
      ["gc"],
      ["workspace", "migrate", ".", room.bin],
      ["workspace", "rotate-events"],
    ])
      expect(await room.cli(args)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("newer RimZ") });
    expect(await room.ok(["gc", "--all"], { cwd: room.bin })).toContain("newer RimZ");
    expect(await room.ok(["doctor"])).toMatch(/✗ .*newer RimZ.*\n +fix: upgrade/);
    expect(picture()).toEqual(before);
  });
});

describe.skipIf(missing("tmux"))("a corrupt database", () => {
  const setAside = (room: TestRoom) => readdirSync(room.state).filter((name) => /corrupt-\w+$/.test(name));

  test.each([
    ["its header", 0],
    ["its tables", 5 * 4096],
  ])("with %s overwritten is set aside, and the room opens", async (_, from) => {
    await using room = await new TestRoom().open();
    await room.launch("scripted");
    await closeRoom(room);
    const path = join(room.state, "room.db");
    const bytes = readFileSync(path).fill("x", from, from ? 12 * 4096 : 100);
    writeFileSync(path, bytes);
    expect(await room.cli(["doctor", "--strict"])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("is corrupt"),
    });

    const opened = await room.cli(["start", "--no-attach"]);
    expect(opened).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/was corrupt.*\n +it is kept as /) });
    await room.sidebarShows(/database was corrupt/);
    await room.launch("scripted");
    expect(setAside(room).map((name) => readFileSync(join(room.state, name)).equals(bytes))).toEqual([true]);
    expect(await room.ok(["doctor", "--strict"])).toContain(`kept as ${join(room.state, setAside(room)[0])}`);
    expect(await room.ok(["doctor", "--clear"])).not.toContain("corrupt");
    expect(await room.ok(["sidebar", "frame"])).not.toContain("corrupt");
  });
});

describe.skipIf(missing("tmux"))("sidebar repair", () => {
  test("mends a moved, a deaf, a resized and a missing sidebar, and a frozen server", async () => {
    await using room = new TestRoom();
    expect(await room.ok(["sidebar", "repair"])).toBe("No running sidebars to repair.\n");
    await room.open();
    expect(await room.ok(["sidebar", "repair"])).toBe("Sidebar structure is healthy across 1 session.\n");
    const [shell, { width }] = [await room.shell(), (await room.panes())[0]];
    const repairs = async (said: RegExp) => {
      expect(await room.ok(["sidebar", "repair"])).toMatch(said);
      expect(await room.panes()).toMatchObject([{ sidebar: true, left: 0, top: 0, width }, { id: shell }]);
      await room.sidebarShows(/\? for help/);
    };

    await room.tmux("resize-pane", "-t", await room.sidebar(), "-x", "90");
    await repairs(/^Restored the place and width of 1 sidebar\.\n$/);
    await room.tmux("swap-pane", "-d", "-s", await room.sidebar(), "-t", shell);
    await repairs(/Restored/);
    await room.tmux("select-layout", "-t", shell, "even-vertical");
    await repairs(/Restored/);
    await room.run(["sh", "-c", 'rm -r "$0/sidebars"', room.state]);
    await repairs(/unresponsive/);
    process.kill(room.servers()[0], "SIGSTOP");
    await room.tmux("kill-pane", "-t", await room.sidebar());
    expect(await room.ok(["doctor"])).toMatch(/✗ the room's server does not answer\n.*sidebar repair/);
    await repairs(/Restarted 1 frozen server\.\nRecovered 1 sidebar in place/);
  });
});
