import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { define, markdown } from "../rig/definitions.ts";
import { LaunchRoom } from "../rig/launches.ts";
import { missing } from "../rig/programs.ts";
import { paneOf } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";

describe.skipIf(missing("tmux"))("coming back", () => {
  let room: LaunchRoom;
  beforeAll(async () => {
    room = await new LaunchRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  const stopAll = (lane: string) => room.ok(["agents", "stop", `@all#${lane}`]);
  const inLane = async (lane: string) => (await room.agents()).filter(({ placement }) => placement.channel === lane);

  test("--continue replays a launch's settings, keeps new ones, and picks the conversation after /clear", async () => {
    const first = await room.launch("hand", "-w", "solo", "--effort", "low", "--yolo");
    expect(await room.refusal("agents", "hand", "-w", "solo", "--continue")).toContain("still running");
    await room.type(first, "/clear");
    const { session_id } = await room.agentWhere(first.id, "clear", (it) => it.session_id !== first.session_id);
    await stopAll("solo");

    const said = await room.ok(["agents", "hand", "[[say again]]", "-w", "solo", "--continue", "--model", "other"]);
    expect(said).toBe(`resumed scripted:${first.name} (${session_id})\n`);
    const second = await room.reaches("@hand#solo", "success");
    await room.shows(second, new RegExp(`Resumed ${session_id}[^]*● again`));
    expect(second).toMatchObject({ name: first.name, mode: "yolo", model: { id: "other", effort: "low" } });

    await stopAll("solo");
    await room.ok(["agents", "resume", `@${first.name}`]);
    expect(await room.ready("@hand#solo")).toMatchObject({ session_id, model: { id: "other" } });
    expect(await room.refusal("agents", "resume", `@${first.name}`)).toContain("is running");
    expect(await room.refusal("agents", "duo", "--continue")).toMatch(/no duo to resume\n.*launch it/);
  });

  test("a restart keeps the place, the conversation and waiting messages, and reads the profile again", async () => {
    define(room, { "agents/moving.md": markdown("agent: scripted\nmodel: one") });
    await room.launch("scripted:left,moving:mid+term,scripted:right", "--channel", "again");
    const old = await room.ready("@mid#again");
    await room.type(old, "[[work 60]]");
    await room.reaches(old.id, "running");
    await room.ok(["message", "@mid#again", "[[say still here]]"]);
    const spot = async (pane: string) => {
      const { tab, left, top, width } = (await room.panes()).find(({ id }) => id === pane) ?? {};
      return { tab, left, top, width };
    };
    const [before, tabs] = [await spot(paneOf(old)), (await room.tabNames()).length];

    define(room, { "agents/moving.md": markdown("agent: scripted\nmodel: second") });
    expect(await room.ok(["agents", "restart", "@mid#again", "--bg"])).toBe("restarted @mid\n");
    const again = await room.reaches("@mid#again", "success");
    await room.shows(again, /● still here/);
    expect(again).toMatchObject({ name: old.name, session_id: old.session_id, model: { id: "second" } });
    expect(await spot(paneOf(again))).toEqual(before);
    expect(await room.tabNames()).toHaveLength(tabs);
    expect(room.processes()).not.toContain(old.pid);
    expect(await inLane("again")).toHaveLength(3);

    define(room, { "agents/moving.md": markdown("agent: nothing") });
    expect(await room.refusal("agents", "restart", "@mid#again")).toContain("moving.md");
    await stopAll("again");
    const { stderr } = await room.cli(["agents", "resume", "#again", "--bg"]);
    expect(stderr).toContain("returns without its profile");
    expect((await room.ready("@mid#again")).session_id).toBe(old.session_id);
    expect(await inLane("again")).toHaveLength(3);
  });

  test("a lane's closed members are split back in, and a closed team gets its layout again", async () => {
    await room.launch("duo", "-w", "pair");
    const [lead, dev] = [await room.ready("@lead#pair"), await room.ready("@dev#pair")];
    const tabOf = async (ref: string) => {
      const pane = paneOf(await room.ready(ref));
      return (await room.panes()).find(({ id }) => id === pane)?.tab;
    };
    await room.ok(["agents", "stop", dev.id]);
    expect(await room.refusal("agents", "duo#pair", "--continue")).toContain("still running");
    expect(await room.ok(["agents", "resume", "-w", "pair", "--bg"])).toContain(
      `resumed scripted:dev (${dev.session_id})`,
    );
    expect(await tabOf("@dev#pair")).toBe(await tabOf("@lead#pair"));
    expect(await room.ok(["agents", "resume", "pair"])).toBe("everyone in #pair is running\n");

    await stopAll("pair");
    expect(await room.ok(["agents", "resume"])).toMatch(/#pair +@lead +scripted\n +@dev +scripted/);
    const said = await room.ok(["agents", "duo", "--continue", "[[say onward]]", "--bg"]);
    expect(said).toContain(`resumed scripted:lead (${lead.session_id})`);
    await room.shows(await room.reaches("@lead#pair", "success"), /● onward/);
    expect(room.startOf(await room.ready("@dev#pair")).env).toContain("RIMZ_TEAM=duo");
  });

  test("a launch where its cohort has closed asks first, and without a terminal names both ways", async () => {
    const { session_id } = await room.launch("hand:a,hand:b", "-w", "twice");
    await room.ready("@b#twice");
    await stopAll("twice");
    const line = ["agents", "hand:a,hand:b", "-w", "twice", "--bg"];
    expect(await room.refusal(...line, "go on")).toMatch(/--continue 'go on'\n.*--fresh 'go on'/);
    const answer = async (question: RegExp, keys: string): Promise<number> => {
      const terminal = new Terminal(room, [room.rimz, ...line]);
      await terminal.shows(question);
      terminal.type(keys);
      return terminal.process.exited;
    };

    await room.sh("echo draft >draft.txt", "twice");
    expect(await answer(/resume\/fresh\/cancel/, "\x04")).toBe(1);
    expect(await answer(/resume\/fresh\/cancel/, "\r")).toBe(0);
    expect((await room.ready("@a#twice")).session_id).toBe(session_id);
    await stopAll("twice");

    await room.ok([...line, "--fresh"]);
    expect((await room.ready("@a#twice")).session_id).not.toBe(session_id);
    await stopAll("twice");
    await room.sh("rm draft.txt", "twice");
    expect(await answer(/remove\/fresh\/cancel/, "\r")).toBe(1);
    expect(await answer(/remove\/fresh\/cancel/, "remove\r")).toBe(0);
    expect(await room.ok(["worktree", "restore"])).toContain("twice");
    expect(await inLane("twice")).toHaveLength(2);
  });

  test("a restarted parent keeps its subagents, and gets their report", async () => {
    const parent = await room.launch("scripted", "-n", "boss", "--channel", "family");
    const env = { RIMZ_AGENT_ID: parent.id };
    const name = (
      await room.ok(["subagents", "scripted", "[[ask Go on?]]", "--description", "asking"], { env })
    ).trim();
    const child = await room.reaches(name, "waiting");
    expect(await room.refusal("agents", "restart", name)).toContain("is a subagent");
    await room.ok(["agents", "restart", "boss", "--bg"]);
    const heir = await room.ready("boss");
    await room.type(child, "yes");
    await room.agentWhere(heir.id, "read the report", ({ status }) => status === "success");
    expect(await room.ok(["transcript", heir.id, "--json"])).toContain(`@${name}: completed`);
  });

  test("restarts while the server is being killed each leave exactly one agent", async () => {
    const { session_id } = await room.launch("scripted", "-n", "tough", "--channel", "faults");
    for (const delay of [10, 25, 40, 60]) {
      const restarting = room.cli(["agents", "restart", "tough", "--bg"]);
      await Bun.sleep(delay);
      for (const pid of room.servers()) process.kill(pid, "SIGKILL");
      expect(await restarting).toMatchObject({ exitCode: 0 });
      expect((await room.ready("tough")).session_id).toBe(session_id);
      expect(await inLane("faults")).toHaveLength(1);
    }
  });

  test("quitting in a worktree leaves my own shell there, with the way back", async () => {
    const agent = await room.launch("hand", "-w", "quit");
    await room.type(agent, "/exit");
    await room.shows(agent, new RegExp(`rimz agents resume @${agent.name}`));
    await room.type(agent, 'echo "in $(basename "$PWD") as [$RIMZ_AGENT_ID$RIMZ_AGENT_PROFILE]"');
    await room.shows(agent, /in quit as \[\]/);
    await room.type(agent, `${room.rimz} agents resume @${agent.name}`);
    await room.shows(agent, new RegExp(`Resumed ${agent.session_id}`));
  });

  test("after the multiplexer has died, each agent of a directory gets its own conversation back", async () => {
    await using other = await new LaunchRoom().open();
    const agents = [await other.launch("hand", "-n", "one"), await other.launch("scripted", "-n", "two")];
    await other.tmux("kill-server");
    await other.reaches("one", "ended");
    await other.open();
    await other.ok(["agents", "resume", "#main"]);
    for (const { name, session_id } of agents) await other.shows(await other.ready(name), new RegExp(`${session_id}`));
  });
});
