import { describe, expect, test } from "bun:test";
import { existsSync, renameSync } from "node:fs";
import { LaunchRoom } from "../rig/launches.ts";
import { send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { crash, killServers, shapesOf } from "../rig/rebirth.ts";
import { paneOf } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

const START = ["start", "--no-attach"];

describe.skipIf(missing("tmux"))("rebirth", () => {
  const conversations = async (room: LaunchRoom) => {
    const agents = await Promise.all((await room.agents()).map(({ id }) => room.ready(id)));
    return agents.map(({ name, session_id, role, placement }) => [name, session_id, role, placement.channel]).sort();
  };
  const busy = async (room: LaunchRoom, ...args: string[]) => {
    const agent = await room.launch("hand", ...args);
    await room.type(agent, "[[work 600]]");
    return room.reaches(agent.id, "running");
  };
  const lastDeath = async (room: LaunchRoom) => (await room.json(["list"]))[0].last_death_detail;

  test("brings back tabs, teams, lanes and messages, twice over, and lets a run fail", async () => {
    await using room = await new LaunchRoom().open();
    const left = await room.launch("scripted:left,hand:mid+term,scripted:right", "--channel", "wide");
    await room.tmux("rename-window", "-t", paneOf(left), "my #work");
    await room.tmux("resize-pane", "-t", paneOf(left), "-x", "31");
    await room.tmux("select-window", "-t", paneOf(left));
    await room.launch("duo", "-w", "feat");
    await room.type(left, "/clear");
    await room.agentWhere(left.id, "clear", (it) => it.session_id !== left.session_id);
    await busy(room, "-n", "ann");
    const message = await send(room, ["@ann", "[[say kept]]"]);
    const [before, shapes] = [await conversations(room), await shapesOf(room)];
    const run = room.cli(["agents", "hand", "-p", "[[work 600]]", "--channel", "job"]);
    await room.reaches("@hand#job", "running");

    await crash(room);
    expect(await run).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/closed|ended/) });
    expect(await message.status()).toBe("queued");
    expect(await room.ok(["list"])).toContain("crashed · 6 agents");
    const { stderr } = await room.cli(START);
    expect(stderr).toMatch(/ended with agents still running \(\d{4}-.*\n.*resumed 6 agents/);
    await message.becomes("delivered");
    expect(await conversations(room)).toEqual(before);
    expect(await shapesOf(room)).toEqual(shapes);
    expect((await room.cli(["doctor"])).stdout).toMatch(/LAST INCIDENT[\s\S]*recovered: 6 of 6/);
    expect(await room.ok(["teams", "list"])).toContain("feat");

    await crash(room, { server: false });
    await room.ok(["attach", "--no-attach"]);
    expect(await conversations(room)).toEqual(before);
    expect(await shapesOf(room)).toEqual(shapes);
    expect((await room.ok(["transcript", "--all"])).match(/\[\[say kept/g)).toHaveLength(1);
    expect(room.serverLog()).not.toContain("restarting");
  });

  test("takes panes that end one by one for a shutdown, and shows who is parked", async () => {
    await using room = await new LaunchRoom().open();
    const agents = [await busy(room, "-n", "ann"), await busy(room, "-n", "bob")];
    const shell = await room.shell();
    for (const agent of agents) {
      await room.tmux("kill-pane", "-t", paneOf(agent));
      await until("its tab to go", async () => !(await room.panes()).some(({ id }) => id === paneOf(agent)));
      await room.agents();
    }
    await until("one tab", async () => (await room.tabNames()).length === 1);
    await room.tmux("kill-pane", "-t", shell);
    await until("the crash to show", async () => (await room.ok(["list"])).includes("crashed · 2 agents"));
    await room.ok([...START, "--no-resume"]);
    await room.sidebarShows(/2 agents parked/);
  });

  test("after a reboot the tree is held, and saying no ends only the offer", async () => {
    await using room = await new LaunchRoom().open();
    const ann = await busy(room, "-n", "ann", "-w", "tree");
    const message = await send(room, ["@ann#tree", "later"]);
    await crash(room);
    const file = `${room.state}/rimz-room.json`;
    room.write(file, room.read(file).replace(/"boot":"[^"]*"/, '"boot":"earlier"'));
    expect(await lastDeath(room)).toMatchObject({ cause: "reboot", lost_agents: [{ name: "ann", agent_id: ann.id }] });
    expect(room.servers()).toEqual([]);
    expect(await room.ok(["worktree", "sweep"])).toContain("awaits recovery");

    room.write(".rimz/config.toml", "");
    const terminal = new Terminal(room, [room.rimz, ...START]);
    await terminal.shows(/machine rebooted[\s\S]*Recover 1 agent \(scripted\)\?/);
    terminal.type("n");
    await terminal.shows(/gave up 1 parked agent/);
    expect(await message.status()).toBe("archived");
    expect((await room.cli(["worktree", "sweep", "--dry-run"])).stdout).not.toContain("awaits recovery");
    await room.ok(["agents", "resume", "tree"]);
    expect((await room.ready("@ann#tree")).session_id).toBe(ann.session_id);
  });

  test("agents that stay parked keep their messages until their lane is resumed", async () => {
    await using room = await new LaunchRoom().open();
    await busy(room, "-n", "ann", "--channel", "one");
    await busy(room, "-n", "bob", "--channel", "one");
    const message = await send(room, ["@ann#one", "[[say kept]]"]);
    for (const [setting, flags, said] of [
      ["", ["--no-resume"], /^rimz: 2 agents parked/m],
      ["on_rebirth = false", [], /^rimz: 2 agents parked/m],
      ["max = 1", [], /resumed 1 agent: @\w+\n.*not resumed: @\w+ \(resume.max is 1\)/],
    ] as const) {
      await crash(room);
      room.write(".rimz/config.toml", `[resume]\n${setting}\n`);
      expect((await room.cli([...START, ...flags])).stderr).toMatch(said);
    }
    expect((await room.cli(START)).stderr).toMatch(/^rimz: 1 agent parked/m);
    await room.ok(["agents", "resume", "#one"]);
    await message.becomes("delivered");
    expect(await room.agents()).toHaveLength(2);
    expect((await room.cli(START)).stderr).not.toContain("parked");
  });

  test("--no-resume, typed in the running room, gives up those that are parked", async () => {
    await using room = await new LaunchRoom().open();
    await room.launch("hand");
    await crash(room);
    await room.ok([...START, "--no-resume"]);
    await room.type(await room.shell(), "rimz start --no-resume");
    await room.shows(await room.shell(), /gave up 1 parked agent/);
  });

  test("a message that was typed and never confirmed is not typed again", async () => {
    await using room = await new LaunchRoom().open();
    process.kill((await room.launch("hand", "-n", "ann")).pid, "SIGSTOP");
    const typed = await send(room, ["@ann", "--schedule", "1s", "[[say first]]"]);
    await until("it to be typed", async () => (await typed.status()) !== "queued");
    const next = await send(room, ["@ann", "[[say second]]"]);
    await crash(room);
    await room.ok(START);
    await next.becomes("delivered");
    expect(await typed.status()).toBe("archived");
    expect(await room.screen(await room.agent("ann"))).not.toContain("first");
  });

  test("one whose directory is gone is named, kept, and offered again", async () => {
    await using room = await new LaunchRoom().open();
    const [here, away] = [`${room.project}/part`, `${room.project}/away`];
    room.write(`${here}/file`, "");
    const ann = await room.launch("hand", "-n", "ann", "--cwd", here);
    await room.launch("hand", "-n", "bob");
    await crash(room);
    renameSync(here, away);
    room.write(".rimz/config.toml", "");
    const terminal = new Terminal(room, [room.rimz, ...START]);
    await terminal.shows(/Recover 2 agents/);
    terminal.type("\r");
    await terminal.shows(/resumed 1 agent: @bob\n.*not resumed: @ann .*is gone[\s\S]*Drop 1 agent\?/);
    terminal.type("\r");
    await terminal.shows(/1 agent parked/);

    await crash(room);
    renameSync(away, here);
    expect((await room.cli(START)).stderr).toContain("resumed 2 agents");
    expect((await room.ready("@ann#part")).session_id).toBe(ann.session_id);
  });

  test("a closed pane, a closed last tab and a reset are no deaths", async () => {
    await using room = await new LaunchRoom().open();
    const ann = await busy(room, "-n", "ann");
    const bob = await room.launch("hand");
    const message = await send(room, ["@ann", "never"]);
    await room.tmux("kill-window", "-t", await room.shell());
    await room.tmux("kill-window", "-t", paneOf(ann));
    await message.becomes("archived");
    await room.tmux("kill-window", "-t", paneOf(bob));
    await until("the server to leave", () => room.servers().length === 0);
    expect(await lastDeath(room)).toBeNull();
    expect((await room.cli(START)).stderr).not.toMatch(/resumed|parked/);

    await room.launch("hand");
    await crash(room);
    await room.cli(["agents", "list"]);
    await room.ok(["reset", "--yes", "--no-start"]);
    expect((await room.cli(START)).stderr).not.toMatch(/resumed|parked/);
    expect(await room.agents()).toEqual([]);
  });

  test("faults in mid-rebirth lose nobody and double nobody", async () => {
    await using room = await new LaunchRoom().open();
    for (let tab = 0; tab < 4; tab++) await room.launch("hand,hand");
    const before = await conversations(room);
    for (const strike of [killServers, crash]) {
      await crash(room);
      const starting = room.cli(START);
      const hasBegun = async () => (await room.tabNames().catch(() => [])).length > 1;
      await until("the first tab to reopen", hasBegun, { every: 1 });
      await strike(room);
      await starting;
      await room.ok(START);
      expect(await conversations(room)).toEqual(before);
      expect((await room.panes()).filter(({ sidebar }) => !sidebar)).toHaveLength(9);
    }
  });

  test("a tmux that cannot be reached is waited for, and holds its room", async () => {
    await using room = await new LaunchRoom().open();
    const ann = await room.launch("hand", "-n", "ann");
    const socket = await room.tmux("display-message", "-p", "#{socket_path}");
    renameSync(socket, `${socket}.moved`);
    await killServers(room);
    const message = await send(room, ["@ann", "[[say at last]]"]);
    expect(await room.ok(["message", "list"])).toContain("queued");
    for (const words of [START, ["agents", "hand"]])
      expect(await room.refusal(...words)).toMatch(/cannot reach tmux[\s\S]*kill -USR1/);
    expect(existsSync(socket)).toBe(false);

    renameSync(`${socket}.moved`, socket);
    await message.becomes("delivered");
    expect((await room.agents()).map(({ id }) => id)).toEqual([ann.id]);
    expect(await lastDeath(room)).toBeNull();
    expect(room.serverLog()).not.toContain("restarting");
  });
});
