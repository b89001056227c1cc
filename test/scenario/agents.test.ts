import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { processTable } from "../../src/os/process-table.ts";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("managing agents", () => {
  test("I list my agents, look at the one that needs me, and go there", async () => {
    await using room = await new TestRoom().open();
    expect(await room.cli(["agents", "list"])).toMatchObject({
      exitCode: 0,
      stdout: "",
      stderr: expect.stringContaining("No agents"),
    });
    await room.launch("scripted", "Drop it [[tokens 50000]][[ask Keep the table?]]", "-n", "ann");
    await room.launch("scripted", "[[work 99]]", "-n", "bob");
    await room.launch("scripted:coder", "--channel", "tax");
    const ann = await room.reaches("ann", "waiting");
    await room.reaches("bob", "running");

    const list = await room.ok(["agents", "ls"]);
    expect(list).toStartWith("3 agents · 2 lanes · 1 needs you · 1 running · 1 at rest\n");
    expect(list).toMatch(/needs you\n +@ann +\? waiting +\d+s +Keep the table\?\n/);
    expect(list).toMatch(
      /⑂ main\n +@ann +scripted +\? waiting +scripted +25% +50k +\d+s\n +Drop it\n.*# tax\n +@coder/s,
    );

    const handles = async (args: string[], env = {}) =>
      (await room.json(["agents", "list", ...args], { env })).agents.map((agent: { handle: string }) => agent.handle);
    expect(await handles(["#tax"])).toEqual(["@coder"]);
    expect(await handles([], { RIMZ_CHANNEL: "tax" })).toEqual(["@coder"]);
    expect(await handles(["--all"], { RIMZ_CHANNEL: "tax" })).toEqual(["@ann#main", "@coder", "@bob#main"]);
    expect(await room.cli(["agents", "list", "#nope"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("#main, #tax"),
    });

    expect(await room.ok(["agents", "show", "@ann"])).toMatch(
      /status +\? waiting\nwhy +hook: .*\nquestion +Keep the table\?/,
    );
    expect(await room.json(["agents", "show", `tmux:${paneOf(ann)}`, "--capture"])).toMatchObject({
      agent: {
        id: ann.id,
        unread: true,
        context: { fill_pct: 25 },
        stats: { cost_usd: 1 },
        placement: { branch: "main" },
      },
      ask: { kind: "question", text: "Keep the table?" },
      capture: expect.stringContaining("Your answer"),
    });

    expect(await room.cli(["agents", "focus", "@scripted"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("matches 3"),
    });
    expect(await room.json(["agents", "focus", ann.pet_name])).toEqual({ address: "@ann", attached: false });
    await room.focusIsOn(ann);
  });

  test("I stop one agent, then all of a kind, and can still look them up", async () => {
    await using room = await new TestRoom().open();
    await room.launch("scripted:a,scripted:b,scripted:c");
    expect((await room.cli(["agents", "stop", "@scripted"])).exitCode).toBe(1);
    expect(await room.ok(["agents", "stop", "@a"])).toMatch(/^stopped @a\n.*: rimz agents resume @\w+-\w+\n$/);
    expect((await room.panes()).filter((pane) => !pane.sidebar)).toHaveLength(3);
    expect(await room.json(["agents", "stop", "@scripted", "--all"])).toMatchObject({
      agents: [
        { address: "@b", error: null },
        { address: "@c", error: null },
      ],
    });
    expect(await room.agents()).toEqual([]);
    await until("their tab to close", async () => (await room.tabNames()).length === 1);

    const fromElsewhere = { env: { RIMZ_CHANNEL: "tax" } };
    const { agent } = await room.json(["agents", "show", "@b#main"], fromElsewhere);
    expect(agent).toMatchObject({ status: "ended", evidence: { cause: expect.stringContaining("stopped") } });
    expect((await room.json(["agents", "show", agent.handle], fromElsewhere)).agent.id).toBe(agent.id);
  });

  test("stopping an agent ends what it started, however stubborn, and nothing else", async () => {
    await using room = await new TestRoom().open();
    const server = room.write(
      "mcp-server",
      '#!/bin/sh\necho $$ >"$HOME/new$$"; mv "$HOME/new$$" "$HOME/$1"; exec sleep 600\n',
      0o755,
    );
    const detached = `node -e 'child_process.spawn(process.argv[1], ["detached"], {detached: true})' ${server}`;
    const children = [`${server} plain`, `(trap '' TERM HUP; exec ${server} deaf)`, detached];
    room.write(join(room.bin, "claude"), `#!/bin/sh\n${children.join(" &\n")} &\nwait\n`, 0o755);
    await room.launch("claude");
    await room.type(await room.shell(), `${server} unrelated`);
    const names = ["plain", "deaf", "detached", "unrelated"];
    await until("the servers to start", () => names.every((name) => existsSync(join(room.home, name))));

    await room.ok(["agents", "stop", "@claude"]);
    expect(names.filter((name) => processTable.info(Number(room.read(name))))).toEqual(["unrelated"]);
  });

  test("an agent that I type by hand gets a card in its shell's lane, and gives the row back", async () => {
    await using room = await new TestRoom().open();
    await room.ok(["agents", "term", "--channel", "tax"]);
    const shell = (await room.panes()).find((pane) => pane.focused)?.id ?? "";
    await room.type(shell, "rimz scripted-agent '[[ask Mine?]]'");
    const agent = await room.reaches("@scripted#tax", "waiting");
    expect([paneOf(agent), agent.name_explicit]).toEqual([shell, false]);
    await room.sidebarShows(/# tax\n.\? scripted/);

    await room.type(shell, "yes");
    await room.type(shell, "/exit");
    await room.reaches(agent.id, "ended");
    await room.sidebarShows(/No agents yet.*○ sh\n.○ sh/s);
  });
});
