import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { CardJson } from "../../src/cards/json.ts";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("subagents", () => {
  let room: TestRoom;
  beforeAll(async () => {
    room = new TestRoom();
    room.write(".rimz/config.toml", '[agents.subagents]\ngrace = "1s"\n');
    await room.open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  const as = (agent: Pick<CardJson, "id">, args: string[], stdin?: string) =>
    room.cli(args, { env: { RIMZ_AGENT_ID: agent.id }, stdin });
  const child = async (parent: CardJson, prompt: string, ...flags: string[]) =>
    (await as(parent, ["subagents", "scripted", prompt, ...flags])).stdout.trim();
  /** A parent in the middle of a turn, which a line typed into its pane ends. */
  const busyParent = async (...flags: string[]) =>
    room.reaches((await room.launch("scripted", "[[ask Done?]]", ...flags)).id, "waiting");
  const reportsTo = async ({ id }: CardJson): Promise<{ status: string; text: string }[]> => {
    const listed = await room.json(["message", "list", "--all", "--system"]);
    return (listed.messages ?? listed).filter(({ agent_id }: { agent_id: string }) => agent_id === id);
  };
  const settled = (ref: string) => room.cli(["agents", "wait", ref]);

  test("stack beside their parent, nest under its card, add to its cost, and are reported once", async () => {
    const parent = await room.launch("scripted", "-n", "boss");
    room.write("project/task.md", "\ufeffcount them\r\n[[tokens 50000]][[say 42]]");
    const tasks = [
      { profile: "scripted", prompt: "[[ask Which flags?]]", description: "find dead flags" },
      { profile: "scripted", prompt_file: "task.md" },
    ];
    const launched = JSON.parse((await as(parent, ["subagents", "fanout", "--json"], JSON.stringify(tasks))).stdout);
    const [asker, counter] = Object.keys(launched);
    await settled(launched[counter].run_id);
    const children = [await room.reaches(asker, "waiting"), await room.agent(counter)];

    const panes = await room.panes();
    const [home, upper, lower] = [parent, ...children].map((agent) => panes.find(({ id }) => id === paneOf(agent)));
    expect([upper.tab, lower.tab, lower.left]).toEqual([home.tab, home.tab, upper.left]);
    expect(upper.left > home.left && lower.top > upper.top).toBe(true);
    expect(await room.agents()).toMatchObject([
      { name: "boss", stats: { cost_usd: 1.008 }, sub_agents: [{ status: "waiting" }, { status: "done" }] },
    ]);
    expect(await room.ok(["agents", "list"])).toMatch(new RegExp(`needs you\n +@boss .*@${asker}: Which flags`));
    expect(await room.ok(["sidebar", "frame", "--expand"])).toMatch(
      /boss .*\$1\.01\n.*Which flags.*⧉ subagents \(2\)\n +\? find dead flags.*\n +✓ count them · scripted +\$1\.01/s,
    );
    expect(await room.json(["subagents", "list"])).toMatchObject([
      { name: asker, parent: "@boss", status: "waiting", run_status: "running" },
      { name: counter, description: "count them", run_status: "completed" },
    ]);
    expect(await reportsTo(parent)).toEqual([]);

    for (const pid of room.servers()) process.kill(pid, "SIGKILL");
    await room.type(children[0], "all");
    for (const name of [asker, counter]) await room.reaches(name, "ended");
    const [report, ...more] = await reportsTo(parent);
    expect([report.status, more]).toEqual(["delivered", []]);
    const [heading, first, second] = report.text.split("\n");
    expect(heading).toBe("All 2 subagents settled:");
    expect(first).toMatch(
      new RegExp(`^- @${asker}: completed in \\d+s, task: "find dead flags", response: /.* \\(~4 tokens, 1 line\\)$`),
    );
    expect(room.read(/response: (\S+)/.exec(second)[1])).toBe("42\n");
    expect(await room.agent("boss")).toMatchObject({ status: "success", stats: { cost_usd: expect.closeTo(1.04, 1) } });
  });

  test("whose answers the parent has printed or discarded are left out of the report", async () => {
    const parent = await busyParent();
    const [read, unread] = [await child(parent, "[[say one]]"), await child(parent, "[[say two]]")];
    await Promise.all([read, unread].map(settled));
    await settled(await child(parent, "[[say late]]", "--description", "a latecomer"));
    expect(await reportsTo(parent)).toMatchObject([{ text: expect.stringMatching(/^All 3 subagents.*a latecomer/s) }]);
    expect((await as(parent, ["subagents", "wait", read])).stdout).toBe("one\n");
    const queued = async () => (await reportsTo(parent)).filter(({ status }) => status === "queued");
    expect((await queued()).map(({ text }) => text.match(/@[\w-]+/g))).toEqual([[`@${unread}`, expect.any(String)]]);
    expect((await as(parent, ["subagents", "stop", "--all"])).exitCode).toBe(0);
    const waited = await as(parent, ["subagents", "scripted", "[[say three]]", "--wait"]);
    expect(waited.stdout).toBe("three\n");
    const last = waited.stderr.replace("started ", "").trim();
    expect(await queued()).toEqual([]);
    expect((await room.agent(last)).status).toBe("success");
    await room.type(parent, "yes");
    await room.reaches(last, "ended");
  });

  test("past their time, background runs and prompted peers are reported together, and a detached one never", async () => {
    const parent = await busyParent();
    await child(parent, "slow [[say half]][[work 99]]", "--timeout", "3s");
    await as(parent, ["agents", "scripted", "broken [[fail No luck]]", "-p", "--bg"]);
    await as(parent, ["agents", "scripted", "peer [[say hello]]", "-n", "pal"]);
    await as(parent, ["agents", "scripted", "[[work 99]]", "--detach"]);
    const reported = async () =>
      (await reportsTo(parent)).flatMap(({ text }) => text.split("\n").filter((line) => line.startsWith("-")));
    await until("three rows", async () => (await reported()).length === 3, { every: 200 });
    const rows = (await reported()).join("\n");
    expect(rows).toMatch(/timed out after \ds, task: "slow.*", partial response: /);
    expect(rows).toMatch(/failed after \d+s; No luck, task: "broken.*", no response/);
    expect(rows).toMatch(/@pal: completed in/);
    expect((await room.agent("pal")).status).toBe("success");
  });

  test("keep their parent's run going until it has answered their report", async () => {
    const name = (await room.ok(["agents", "scripted", "[[ask Done?]]", "-p", "--bg"])).trim();
    const parent = await room.reaches(name, "waiting");
    const helper = await child(parent, "[[ask Ready?]]", "--description", "[[say noted]]");
    await room.type(parent, "yes");
    await room.reaches(name, "success");
    expect((await room.json(["agents", "show", name])).run).toMatchObject({
      status: "running",
      parked_at: expect.any(String),
    });
    await room.type(await room.reaches(helper, "waiting"), "yes");
    expect((await settled(name)).stdout).toBe("Going with: yes\n\n---\n\nnoted\n");
  });

  test("are stopped before their parent, launch nothing, and are never looser than it", async () => {
    const parent = await busyParent("--ask", "-n", "strict");
    const launched = await as(parent, ["subagents", "scripted", "[[work 99]]"]);
    expect(launched.stderr).toMatch(/runs in ask mode/);
    const helper = await room.agent(launched.stdout.trim());
    expect(helper).toMatchObject({ mode: "ask", parent: parent.id });

    const bad = JSON.stringify([
      { profile: "scripted", prompt: "fine" },
      { profile: "term", prompt: "go on" },
    ]);
    const refusals: [Promise<{ exitCode: number; stderr: string }>, number, RegExp][] = [
      [as(helper, ["subagents", "scripted", "go on"]), 1, /a subagent launches nothing/],
      [as(helper, ["agents", "scripted"]), 1, /a subagent launches nothing/],
      [as(parent, ["subagents", "scripted", "go on", "--yolo"]), 1, /looser/],
      [as(parent, ["subagents", "fanout"], bad), 2, /has no agent/],
      [as(parent, ["subagents", "fanout"], '[{"profile":"scripted","promt":"x"}]'), 2, /entry 1: promt is unknown/],
      [as(parent, ["subagents", "wait", "boss"]), 1, /none of your subagents/],
      [room.cli(["subagents", "scripted", "go on"]), 1, /only an agent has subagents/],
      [room.cli(["subagents"]), 2, /say what to launch/],
    ];
    for (const [ran, exitCode, stderr] of refusals)
      expect(await ran).toMatchObject({ exitCode, stderr: expect.stringMatching(stderr) });

    const { agents } = await room.json(["agents", "stop", "strict"]);
    expect(agents).toMatchObject([
      { id: helper.id, error: null },
      { id: parent.id, error: null },
    ]);
    expect((await settled(helper.id)).exitCode).toBe(130);
    expect(await reportsTo(parent)).toEqual([]);
  });
});
