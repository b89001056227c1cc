import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("a room", () => {
  test("opens on `rimz`, says what to type, and is left by detaching", async () => {
    await using room = new TestRoom({ project: "my app.v2" });
    const terminal = new Terminal(room, [room.rimz]);
    await terminal.shows(/my app\.v2[\s\S]*rimz agents claude/);
    terminal.type("rimz; rimz list\r");
    await terminal.shows(/already in this directory's room[\s\S]*my-app-v2-\w{4} \(here\) +~\/my app\.v2 +tmux/);
    terminal.type("\x02d");
    expect(await terminal.process.exited).toBe(0);
    expect(await room.json(["list"])).toMatchObject([
      { project_root: room.project, running_on: "tmux", current: false },
    ]);
  });

  test("without a terminal prints a command that enters it", async () => {
    await using room = new TestRoom();
    const started = await room.cli([]);
    expect(started).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("--attach") });
    expect(await room.cli(["--print"])).toEqual({ exitCode: 0, stdout: started.stdout, stderr: "" });
    await new Terminal(room, ["sh", "-c", started.stdout]).shows(/No agents yet/);
  });

  test("is not opened from inside another session, unless asked to switch", async () => {
    await using room = new TestRoom();
    const terminal = new Terminal(room, ["tmux", "-u", "new-session", "-s", "mine"]);
    await terminal.shows(/\[mine\]/);
    terminal.type(`${room.rimz}\r`);
    await terminal.shows(/room is not running/);
    expect(await room.json(["list"])).toEqual([]);
    terminal.type(`${room.rimz} --attach\r`);
    await terminal.shows(/No agents yet/);
  });

  test("ten simultaneous starts make one room and one server", async () => {
    await using room = new TestRoom();
    const starts = await Promise.all(Array.from({ length: 10 }, () => room.ok(["start", "--no-attach"])));
    expect(new Set(starts).size).toBe(1);
    await room.open();
    expect(await room.json(["list"])).toHaveLength(1);
    expect((await room.tmux("list-sessions", "-F", "#S")).split("\n")).toEqual([room.session, "rimz-helper"]);
    expect((await room.panes()).map((pane) => pane.sidebar)).toEqual([true, false]);
    await until("one server", () => room.servers().length === 1);
    expect(statSync(room.state).mode & 0o777).toBe(0o700);
  });

  test("gives a sidebar to a tab that the user opens, and takes the tab away with its last work pane", async () => {
    await using room = await new TestRoom().open();
    const shell = await room.tmux("new-window", "-t", `=${room.session}:`, "-PF", "#{pane_id}");
    await room.sidebarShows(/No agents yet/);
    await room.focusIsOn(shell);
    const closed = await room.sidebar();
    await room.tmux("kill-pane", "-t", closed);
    await room.sidebarShows(/No agents yet/);
    await room.type(shell, "exit");
    await until("the tab to go", async () => (await room.tabNames()).length === 1);
  });

  test("does not take a pane for a sidebar because of a word in its command", async () => {
    await using room = await new TestRoom({ project: "rimz-sidebar" }).open();
    await room.launch("scripted", "[[ask Am I here?]]");
    await room.sidebarShows(/Am I here/);
    expect(await room.tmux("display", "-pt", await room.sidebar(), "#{pane_current_path}")).toBe(room.project);
  });

  test("keeps the sidebar's width, and the focus out of it, when its neighbour closes", async () => {
    await using room = await new TestRoom().open();
    const [sidebar, shell] = await room.panes();
    const other = await room.tmux("split-window", "-dh", "-t", shell.id, "-PF", "#{pane_id}");
    await room.sidebarShows(/○ sh\n.*○ sh/);
    await room.type(shell.id, "exit");
    await room.focusIsOn(other);
    await until("the width to be back", async () => (await room.panes())[0].width === sidebar.width);
  });

  test("ends with its last pane, leaves no process, and opens again", async () => {
    await using room = await new TestRoom().open();
    await room.type(await room.shell(), "exit");
    await until("every process to end", () => room.processes().length === 0, { describe: () => room.serverLog() });
    expect(await room.json(["list"])).toMatchObject([{ running_on: null }]);
    expect(await room.cli(["agents", "scripted"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("is not running"),
    });
    await room.ok(["attach", room.session, "--print"], { cwd: room.home });
    await room.sidebarShows(/No agents yet/);
  });

  test("does not take the panes of a new tmux server for those of its old agents", async () => {
    await using room = await new TestRoom().open();
    const agent = await room.launch("scripted");
    await room.tmux("kill-server");
    await room.reaches(agent.id, "ended");
    await room.ok(["start", "--no-attach", "--no-resume"]);
    expect(await room.agents()).toEqual([]);
    await room.reaches((await room.launch("scripted", "[[ask Again?]]")).id, "waiting");
  });

  test("is found after its session is renamed", async () => {
    await using room = await new TestRoom().open();
    await room.tmux("rename-session", "-t", `=${room.session}:`, "work");
    expect(await room.json(["list"])).toMatchObject([{ session_name: "work", running_on: "tmux" }]);
    expect(await room.ok(["attach", "work", "--print"])).toEndWith("-t work\n");
    expect(await room.ok(["--print"])).toEndWith("-t work\n");
  });

  test("`attach` takes a plain session too, and suggests a near name", async () => {
    await using room = await new TestRoom().open();
    await room.tmux("new-session", "-d", "-s", "plain");
    expect(await room.ok(["attach", "plain", "--print"])).toEndWith("attach-session -t plain\n");
    const missed = await room.cli(["attach", room.session.replace("o", "")]);
    expect(missed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`did you mean ${room.session}?`) });
  });

  test("opens with a broken config, and names the file and line until it is mended", async () => {
    await using room = new TestRoom();
    room.write(".rimz/config.toml", "[agents]\nplacement = tab\n");
    const started = await room.cli(["start", "--no-attach"]);
    expect(started).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/config\.toml:2: .+\n {2}\S/) });
    await room.open();
    await room.sidebarShows(/⚠ ~\/.rimz\/config.toml:2/);
    room.write(".rimz/config.toml", '[agents]\nplacement = "tab"\n');
    await room.sidebarShows(/^[^⚠]*No agents yet/);
  });

  test("refuses a runtime directory that is a link, or too long for a socket", async () => {
    await using room = new TestRoom();
    symlinkSync(room.home, join(room.env.XDG_RUNTIME_DIR, "rimz"));
    expect(await room.cli(["start"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("is a link") });
    const long = await room.cli(["start"], { env: { XDG_RUNTIME_DIR: join(room.home, "x".repeat(100)) } });
    expect(long).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("shorter directory") });
  });
});

describe("without a usable tmux", () => {
  test.each([
    ["none", undefined, "tmux is not installed"],
    ["an old one", "echo tmux 3.2a", "tmux 3.2a is too old"],
  ])("%s gets the install command, and no room", async (_, script, message) => {
    await using room = new TestRoom();
    await room.ok(["ping"]);
    for (const tool of ["readlink", "find", "sh"]) symlinkSync(Bun.which(tool), join(room.bin, tool));
    if (script) room.write(join(room.bin, "tmux"), `#!/bin/sh\n${script}\n`, 0o755);
    const started = await room.cli([], { env: { PATH: room.bin } });
    expect(started).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(new RegExp(`${message}.*\n.*install tmux`)),
    });
    expect(existsSync(join(room.home, ".rimz"))).toBe(false);
  });
});

describe("commands that need no room", () => {
  test("`paths` and `workspace resolve` agree, follow --root from anywhere, and write nothing", async () => {
    await using room = new TestRoom();
    const tree = join(room.home, "docs");
    await room.run(["git", "worktree", "add", tree]);
    const resolved = JSON.parse(await room.ok(["workspace", "resolve", tree]));
    expect(resolved).toEqual({
      workspace_id: expect.stringMatching(/^ws_[0-9a-f]{24}$/),
      project_root: room.project,
      cwd_project_root: room.project,
      root_class: "repo",
      worktree_root: tree,
      worktree_branch: "docs",
      session_name: `project-${resolved.workspace_id.slice(3, 7)}`,
      mux_hint: null,
    });
    mkdirSync(join(room.home, "elsewhere"));
    for (const args of [
      ["--root", tree, "paths"],
      ["paths", "--root", tree],
    ]) {
      expect(await room.json(args, { cwd: join(room.home, "elsewhere") })).toMatchObject({
        schema: "rimz.paths.v2",
        workspace_id: resolved.workspace_id,
        state_dir: join(room.home, ".rimz/ws", resolved.session_name),
      });
    }
    expect(await room.cli(["list"])).toEqual({
      exitCode: 0,
      stdout: "",
      stderr: expect.stringContaining("No rooms yet"),
    });
    expect(await room.cli(["agents", "list"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("has no room yet"),
    });
    expect(existsSync(join(room.home, ".rimz"))).toBe(false);
  });

  test.each([
    [["strat"], 2, "Did you mean start?"],
    [["--attach", "--print"], 2, "cannot be used with"],
    [["ping", "--tmux", "--zellij"], 2, "cannot be used with"],
    [["ping", "--color", "loud"], 2, "auto, always, never"],
    [["start", "--refresh-ms", "soon"], 2, "not a number"],
    [["start", "nowhere"], 1, "not a directory"],
    [["--zellij"], 1, "--tmux"],
  ])("rimz %j exits %d", async (args, exitCode, message) => {
    await using room = new TestRoom({ git: false });
    expect(await room.cli(args)).toEqual({ exitCode, stdout: "", stderr: expect.stringContaining(message) });
  });
});
