import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

const workPanes = async (room: TestRoom) => (await room.panes()).filter((pane) => !pane.sidebar);

const TRUSTED = { hasTrustDialogAccepted: true };

/** A `claude` that records how it was started, and then runs each line that is typed to it as a tool call would. */
function fakeClaude(room: TestRoom) {
  const record = `out=$HOME/$RIMZ_AGENT_NAME; printf '%s\\0' "$PWD" "$@" >"$out.argv"; env >"$out.new"; mv "$out.new" "$out.env"`;
  room.write(join(room.bin, "claude"), `#!/bin/sh\n${record}\nwhile read -r line; do eval "$line"; done\n`, 0o755);
  room.write(".claude.json", JSON.stringify({ projects: { [room.home]: TRUSTED, [room.project]: TRUSTED } }));
  return async (name: string) => {
    await until(`${name} to start`, () => existsSync(join(room.home, `${name}.env`)), {
      describe: () => room.describe(),
    });
    const [cwd, ...argv] = room.read(`${name}.argv`).split("\0").slice(0, -1);
    return { cwd, argv, env: room.read(`${name}.env`).split("\n") };
  };
}

describe.skipIf(missing("tmux"))("launching", () => {
  test("one agent takes over my pane, and my shell returns when it exits", async () => {
    await using room = await new TestRoom().open();
    const shell = await room.shell();
    await room.type(shell, `rimz agents scripted "[[ask Ready?]]" -n ann; echo "back with $?"`);
    const ann = await room.reaches("ann", "waiting");
    expect(paneOf(ann)).toBe(shell);
    expect(await workPanes(room)).toHaveLength(1);
    expect(await room.screen(shell)).not.toContain("launched in");

    await room.type(shell, "yes");
    await room.reaches("ann", "success");
    await room.type(shell, "/exit");
    await room.shows(shell, /back with 0/);
    expect((await room.reaches("ann", "ended")).evidence.cause).toBe("exited with code 0");
    await room.sidebarShows(/○ sh/);
  });

  test("a split and a tab take the focus, and --bg leaves it with me", async () => {
    await using room = await new TestRoom().open();
    const [{ id: shell, tab }] = await workPanes(room);
    const launch = async (name: string, flags: string) => {
      await room.tmux("select-window", "-t", tab, ";", "select-pane", "-t", shell);
      await room.type(shell, `rimz agents scripted -n ${name} ${flags}`);
      await room.shows(shell, new RegExp(`@${name} +scripted`));
      const id = paneOf(await room.agent(name));
      const pane = (await workPanes(room)).find((pane) => pane.id === id);
      return { sameTab: pane?.tab === tab, focused: pane?.focused };
    };
    expect(await launch("split", "--new-pane")).toEqual({ sameTab: true, focused: true });
    expect(await launch("tab", "--new-tab")).toEqual({ sameTab: false, focused: true });
    expect(await launch("quiet", "--bg")).toEqual({ sameTab: true, focused: false });
    expect(await launch("away", "--new-tab --bg")).toEqual({ sameTab: false, focused: false });
    await room.focusIsOn(shell);
    expect((await room.tabNames()).slice(1)).toEqual(["tab", "away"]);
  });

  test("a pane too small to split gives way to a tab, and the receipt says so", async () => {
    await using room = await new TestRoom().open();
    const tiny = await room.tmux("split-window", "-d", "-l", "1", "-P", "-F", "#{pane_id}", "-t", await room.shell());
    await room.tmux("split-window", "-dh", "-t", tiny, ";", "resize-pane", "-t", tiny, "-x", "1");
    const env = { TMUX: await room.tmux("display", "-p", "#{socket_path},#{pid},0"), TMUX_PANE: tiny };
    expect(await room.ok(["agents", "scripted", "--bg"], { env })).toContain("in a new tab");
  });

  test("a layout becomes even columns and rows beside the sidebar, and its first role gets the prompt", async () => {
    await using room = await new TestRoom().open();
    await room.attach();
    const spec = "scripted,scripted-yolo:lead+term/cat,scripted:review";
    const receipt = await room.ok(["agents", spec, "[[run rm x]]", "--model", "m1", "--effort", "low"]);
    expect(receipt).toMatch(
      /^launched in ~\/project, in a new tab\n.*\n +@lead +scripted · m1 +has the prompt\n +@review /,
    );
    const lead = await room.reaches("@lead", "success");
    expect(lead).toMatchObject({ role: "lead", mode: "yolo", model: { id: "m1", effort: "low" } });
    expect((await room.agent("@review")).status).toBe("idle");
    await room.focusIsOn(lead);

    const [sidebar, ...panes] = (await room.panes()).filter((pane) => pane.visible);
    expect(sidebar).toMatchObject({ sidebar: true, left: 0, width: 40 });
    const columns = [...Map.groupBy(panes, (pane) => pane.left).values()];
    expect(columns.map((column) => column.length)).toEqual([1, 3, 1]);
    expect(columns[1][0].id).toBe(paneOf(lead));
    for (const { width } of panes) expect(Math.abs(width - 39)).toBeLessThanOrEqual(1);
    for (const [row, { top }] of columns[1].entries()) expect(Math.abs(top - 15 * row)).toBeLessThanOrEqual(1);
    await room.sidebarShows(/▸ cat/);
    expect((await room.tabNames())[1]).toStartWith("scripted+scripted-yolo+term+cat+scripted");
  });

  test("each flag reaches the agent, and so does my environment but not another caller's", async () => {
    await using room = new TestRoom();
    const started = fakeClaude(room);
    await room.open({ OPENERS_SECRET: "one" });
    const flags = ["--model", "opus", "--effort", "high", "--description", "Tax rules", "--channel", "tax"];
    await room.ok(["agents", "claude-plan:lead", "go", "-n", "ann", ...flags, "--", "--add-dir", "a b"], {
      env: { ANNS_SECRET: "two" },
    });
    const ann = await started("ann");
    expect(ann.argv.slice(0, 8)).toEqual([
      "--permission-mode",
      "plan",
      "--model",
      "opus",
      "--effort",
      "high",
      "--add-dir",
      "a b",
    ]);
    expect(ann.argv.slice(-2)).toEqual(["--", "go"]);
    expect(ann.argv).not.toContain("Tax rules");
    const card = await room.agent("ann");
    expect(card).toMatchObject({ description: "Tax rules", placement: { channel: "tax" } });
    expect(ann.env).toEqual(
      expect.arrayContaining([
        "ANNS_SECRET=two",
        "RIMZ_CHANNEL=tax",
        "RIMZ_AGENT_KIND=claude",
        "RIMZ_AGENT_ROLE=lead",
        `TMUX_PANE=${paneOf(card)}`,
      ]),
    );
    expect(await room.tabNames()).toContain("#tax");

    mkdirSync(join(room.project, "docs"));
    await room.ok(["agents", "claude-plan", "-n", "bob", "--yolo", "--cwd", "docs"]);
    const bob = await started("bob");
    expect([bob.cwd, bob.argv[0]]).toEqual([join(room.project, "docs"), "--dangerously-skip-permissions"]);
    expect(bob.env.join()).not.toContain("SECRET");
    expect((await room.agent("bob")).placement.channel).toBe("docs");

    await room.ok(["agents", "launch", "claude-yolo", "-n", "cy", "--ask"]);
    expect((await started("cy")).argv.slice(0, 2)).toEqual(["--permission-mode", "manual"]);
    expect(readdirSync(join(room.state, "launches"))).toEqual([]);
  });

  test("an agent launches peers in its lane without moving my focus, up to the chain limit and never looser", async () => {
    await using room = new TestRoom();
    const started = fakeClaude(room);
    await room.ok(["config", "set", "agents.max-chain-length", "1"]);
    await room.open();
    await room.ok(["agents", "claude-ask", "-n", "ann", "--channel", "tax"]);
    await started("ann");
    const ann = await room.agent("ann");
    await room.type(ann, "rimz agents claude-yolo; rimz agents show @me; rimz agents claude -n bob");
    expect((await started("bob")).env).toContain("RIMZ_AGENT_NAME=bob");
    await room.shows(ann, /cannot launch claude-yolo.*agent +@ann.*in a new pane/s);
    await room.focusIsOn(ann);
    const bob = await room.agent("bob");
    expect(bob).toMatchObject({ mode: "ask", placement: { channel: "tax" } });

    await room.type(bob, "env -u RIMZ_AGENT_ID rimz agents claude");
    await room.shows(bob, /may launch one another only/);
    expect(await room.agents()).toHaveLength(2);
  });

  test("a refused launch says what to do, and leaves no pane, record or file", async () => {
    await using room = new TestRoom();
    expect(await room.cli(["agents", "scripted"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("no room"),
    });
    await room.open();
    await room.launch("scripted", "-n", "ann");
    const before = await room.panes();
    const refusals: [string[], number, string][] = [
      [[], 2, "rimz agents list"],
      [["#tax"], 2, "rimz agents list '#tax'"],
      [["@ann"], 2, "rimz agents show @ann"],
      [["claude", "codex"], 2, "rimz agents claude,codex"],
      [["scripted", "fix", "it"], 2, "in quotes"],
      [["scripted", "--modle", "x"], 2, "unknown option '--modle'"],
      [["scripted", "--ask", "--yolo"], 2, "cannot be used with"],
      [["scripted,,term"], 2, "empty cell"],
      [["scripted,nosuch"], 1, "no program on PATH"],
      [["scripted-auto"], 1, "has no auto mode"],
      [["scripted", "-n", "ANN"], 1, "already running"],
      [["scripted", "--cwd", "nowhere"], 1, "nowhere"],
      [["scripted", "x".repeat(122_881)], 1, "save it in a file"],
    ];
    for (const [args, exitCode, hint] of refusals) {
      expect(await room.cli(["agents", ...args])).toEqual({
        exitCode,
        stdout: "",
        stderr: expect.stringContaining(hint),
      });
    }
    expect(await room.panes()).toEqual(before);
    expect(readdirSync(join(room.state, "launches"))).toEqual([]);
    expect((await room.cli(["agents", "show", "scripted-2"])).exitCode).toBe(1);
  });

  test("a layout that does not fit opens nothing", async () => {
    await using room = await new TestRoom().open();
    await room.attach({ cols: 80, rows: 12 });
    const before = (await room.panes()).map(({ id }) => id);
    const refused = await room.cli(["agents", ["scripted", ...Array(15).fill("term")].join("+")]);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("enlarge the terminal") });
    expect((await room.panes()).map(({ id }) => id)).toEqual(before);
    expect(await room.agents()).toEqual([]);
  });

  test("an agent that fails at once keeps its error on the screen until I press Enter", async () => {
    await using room = await new TestRoom().open();
    const [{ pane }] = JSON.parse(await room.ok(["agents", "scripted", "-n", "Ann", "--json", "--", "--bogus"])).agents;
    const id = pane.replace("tmux:", "");
    await room.shows(id, /unknown option '--bogus'.*exited with code 2/s);
    expect((await room.reaches("ann", "ended")).evidence.cause).toBe("exited with code 2");
    await room.type(id, "");
    await until("its tab to close", async () => (await room.tabNames()).length === 1);
  });

  test.skipIf(missing("fish"))("under fish, in `my app.v2`, any prompt arrives exactly", async () => {
    await using room = new TestRoom({ project: "my app.v2", env: { SHELL: Bun.which("fish") ?? "" } });
    const started = fakeClaude(room);
    await room.open();
    const head = `- it's "$HOME" \`id\` $(id) \\ #{pid} 界;\n\n\tnext `;
    const prompt = head + "'".repeat(122_880 - Buffer.byteLength(head));
    await room.ok(["agents", "claude", prompt, "-n", "ann"]);
    expect(await started("ann")).toMatchObject({ cwd: room.project });
    expect((await started("ann")).argv.at(-1)).toBe(prompt);

    room.write("prompt", `--dry-run ${head}end`);
    await room.type(await room.shell(), "rimz agents claude (string collect <~/prompt) -n bob");
    expect((await started("bob")).argv.at(-1)).toBe(`--dry-run ${head}end`);
  });

  test("a directory's name stays text, whatever tmux would make of it", async () => {
    await using room = await new TestRoom().open();
    for (const [index, name] of ["#(touch ran)", "#[fg=red]#{pid}", "a;", "two\nlines\t'$x"].entries()) {
      const cwd = join(room.project, name);
      mkdirSync(cwd);
      const agent = await room.launch(`scripted:r${index},term`, "--cwd", cwd);
      expect(agent.placement).toMatchObject({ cwd, channel: name });
      const paths = await room.tmux("list-panes", "-t", paneOf(agent), "-F", "<#{pane_current_path}>");
      expect(paths).toEndWith(`<${cwd}>\n<${cwd}>`);
    }
    expect((await room.run(["find", room.directory, "-name", "ran"])).stdout).toBe("");
    expect(await room.ok(["agents", "list"])).toContain("# #(touch ran)\n");
  });
});
