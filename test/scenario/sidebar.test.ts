import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

const ALT_P = "\x1bp";
const WIDTH = 40;

const isRead = (room: TestRoom, ref: string) => room.agentWhere(ref, "be read", (agent) => !agent.unread);

async function tabIs(room: TestRoom, pane: string, name: string) {
  const current = () => room.tmux("display", "-p", "-t", pane, "#{window_name}");
  await until(`the tab to be named ${name}`, async () => (await current()) === name, { describe: current });
}

describe.skipIf(missing("tmux"))("the sidebar", () => {
  test("an empty room says what to type, and a row follows my shell's program", async () => {
    await using room = await new TestRoom().open();
    const terminal = await room.attach();
    await terminal.shows(/0 agents.*No agents yet.*rimz agents claude.*⑂ main *\n▌○ sh/s, WIDTH);
    terminal.type("env A=1 timeout --foreground 99 sleep 98\r");
    await terminal.shows(/▸ sleep 98/, WIDTH);
    terminal.type("\x03");
    await terminal.shows(/○ sh/, WIDTH);
    terminal.type("cd /; sleep 97\r");
    await terminal.shows(/┄ external ┄+ *\n▌▸ sleep 97/, WIDTH);
  });

  test("agents are grouped by checkout, channel and outside, in the frame and the snapshot alike", async () => {
    await using room = await new TestRoom().open();
    const tree = join(room.home, "tree");
    await room.run(["git", "worktree", "add", "-b", "tax-rules", tree]);
    await room.launch("scripted", "-n", "far", "--cwd", room.bin);
    await room.launch("scripted:chat,term", "--channel", "ops");
    await room.launch("scripted", "Plan [[tokens 49600]][[child 99 find callers]]", "-n", "near");
    await room.ok(["agents", "scripted", "[[ask Drop it?]]", "-n", "tax", "--bg"], { cwd: tree });
    await room.reaches("tax", "waiting");
    await room.agentWhere("near", "delegate", (agent) => agent.context.fill_pct === 25);

    const snapshot = await room.json(["sidebar", "snapshot"]);
    expect(snapshot.cockpit).toMatchObject({ agents: 4, counts: { waiting: 1, running: 1, idle: 2 } });
    const outline = snapshot.groups.map((group: { type: string; name: string; rows: Record<string, string>[] }) =>
      [group.type, group.name, ...group.rows.map((row) => row.handle ?? row.program)].join(" "),
    );
    expect(outline).toEqual([
      "checkout tax-rules @tax",
      "checkout main @near sh",
      "channel ops @chat sh",
      "external external @far",
    ]);

    const frame = await room.ok(["sidebar", "frame"]);
    expect(frame).toMatch(/⑂ tax-rules.*\n•\? tax .*\n +Drop it\?\n/);
    expect(frame).toMatch(/⢿ near .*\$1\.00\n +Plan\n +▣ ━+─+ +25\.0%\n +⧉ subagents \(1\)\n +⢿ find callers/);
    expect(await room.ok(["sidebar", "frame", "--expand", "--width", "30"])).toContain("▤ 50k");
    expect((await room.cli(["sidebar", "frame", "--width", "wide"])).exitCode).toBe(2);
  });

  test("a card stays unread, across a server restart, until I focus its pane or view its tab", async () => {
    await using room = await new TestRoom().open();
    const terminal = await room.attach();
    await room.launch("scripted:ann,scripted:bob", "[[ask First?]]");
    const bob = await room.agent("bob");
    await room.type(bob, "[[say done]]");
    await terminal.shows(/•\? ann.*•✓ bob/s, WIDTH);

    process.kill(room.servers()[0], "SIGKILL");
    expect((await room.agents()).map((agent) => agent.unread)).toEqual([true, true]);

    await room.ok(["agents", "focus", "bob"]);
    await terminal.shows(/•\? ann.*▌✓ bob/s, WIDTH);
    await isRead(room, "bob");
    expect((await isRead(room, "ann")).status).toBe("waiting");

    // With the terminal in the background, nobody sees even the focused pane.
    terminal.type("\x1b[O");
    await until(
      "tmux to hear of it",
      async () =>
        !(await room.tmux("list-clients", "-t", `=${room.session}:`, "-F", "#{client_flags}")).includes("focused"),
    );
    await room.type(bob, "[[fail]]");
    expect((await room.reaches("bob", "failed")).unread).toBe(true);
    terminal.type("\x1b[I");
    await isRead(room, "bob");
  });

  test("tabs carry their most urgent mark, and keep my names and tmux's own naming", async () => {
    await using room = await new TestRoom().open();
    await room.attach();
    const shell = await room.shell();
    await room.type(shell, "rimz agents scripted:ann '[[ask Go?]][[fail]]'");
    await tabIs(room, shell, "ann ?");
    await room.type(shell, "yes");
    await tabIs(room, shell, "ann !");
    await room.type(shell, "/exit");
    await tabIs(room, shell, "sh");
    await room.type(shell, "cat");
    await tabIs(room, shell, "cat");

    const bob = paneOf(await room.launch("scripted", "-n", "bob"));
    for (const name of ["why ?", "##(touch ran) a;b", "#{a:35}[bold] $x a\\b\nc"]) {
      await room.tmux("rename-window", "-t", bob, name);
      const given = await room.tmux("display", "-p", "-t", bob, "#{window_name}");
      await room.type(bob, "[[ask Go?]]");
      await tabIs(room, bob, `${given} ?`);
      await room.tmux("send-keys", "-t", bob, "C-c");
      await tabIs(room, bob, given);
    }
    expect((await room.run(["find", room.directory, "-name", "ran"])).stdout).toBe("");

    await room.tmux(
      "new-window",
      "-d",
      "-t",
      `=${room.session}:`,
      "-n",
      "a\tb\nc\td\te",
      "-c",
      room.project,
      "sleep 96",
    );
    await room.sidebarShows(/⑂ main\n(.+\n)*.▸ sleep 96/);
  });

  test("I move about with Alt+p, j, k, Enter, n, ? and a click", async () => {
    await using room = await new TestRoom().open();
    const terminal = await room.attach();
    const [shell, sidebar] = [await room.shell(), await room.sidebar()];
    const idle = await room.launch("scripted", "-n", "idle");
    const first = await room.launch("scripted", "[[ask One?]]", "-n", "first");
    const second = await room.launch("scripted", "[[ask Two?]]", "-n", "second");
    await terminal.shows(/\? second.*\? first.*○ idle.*▌○ sh/s, WIDTH);
    const enter = async () => {
      terminal.type(ALT_P);
      await room.focusIsOn(await room.sidebar());
    };

    await enter();
    terminal.type(ALT_P);
    await room.focusIsOn(shell);
    await room.ok(["sidebar", "focus"]);
    await room.focusIsOn(sidebar);
    await room.ok(["sidebar", "focus", "--toggle"]);
    await room.focusIsOn(shell);

    await enter();
    terminal.type("?");
    await terminal.shows(/Keys.*Any key closes/s, WIDTH);
    terminal.type("kkk");
    await terminal.shows(/▌\? first/, WIDTH);
    terminal.type("j");
    await terminal.shows(/▌○ idle/, WIDTH);
    terminal.type("\r");
    await room.focusIsOn(idle);

    for (const next of [first, second, first]) {
      await enter();
      terminal.type("n");
      await room.focusIsOn(next);
      await isRead(room, next.id);
    }

    await terminal.click(/Two\?/);
    await room.focusIsOn(second);
    terminal.type("yes\r");
    await room.reaches("second", "success");
    await terminal.shows(/\? first.*✓ second/s, WIDTH);
    await terminal.click(/○ sh/);
    await room.focusIsOn(shell);
  });

  test("the wheel scrolls without moving my focus, and a call brings me to who is out of sight", async () => {
    await using room = await new TestRoom().open();
    const terminal = await room.attach({ rows: 12 });
    const ann = await room.launch("scripted", "[[ask Here?]]", "-n", "ann");
    await room.ok(["agents", "term,term,term,term,term,term,term,cat", "--bg"]);
    await terminal.shows(/\? ann/, WIDTH);
    for (let turn = 0; turn < 4; turn++) terminal.wheel("down");
    await terminal.shows(/▸ cat *\n ↑ 1 needs you/, WIDTH);
    await room.focusIsOn(await room.shell());
    await terminal.click(/needs you/);
    await room.focusIsOn(ann);
  });

  test("the sidebar follows the terminal's size, and has no colour under NO_COLOR", async () => {
    await using room = await new TestRoom().open();
    const terminal = await room.attach();
    await room.launch("scripted", "[[ask Wide?]]");
    await terminal.shows(/Wide\?/, WIDTH);
    for (const [cols, rows, width] of [
      [80, 20, 24],
      [260, 50, 72],
    ]) {
      terminal.resize(cols, rows);
      await terminal.shows(new RegExp(`^ ─{${width - 2}} │`, "m"), width + 1);
      await until("the footer on the last line", () => terminal.lines(width)[rows - 2].includes("? for help"));
    }

    const styled = async () => room.tmux("capture-pane", "-pe", "-t", await room.sidebar());
    expect(await styled()).toMatch(/\[3[1-68][;m]/);
    await room.attach({ env: { NO_COLOR: "1" } });
    await until("the colours to go", async () => !/\[3[1-68][;m]/.test(await styled()), { describe: styled });
    expect(await styled()).toContain("\x1b[1m");
  });
});
