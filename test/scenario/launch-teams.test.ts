import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { LaunchRoom } from "../rig/launches.ts";
import { missing } from "../rig/programs.ts";
import { paneOf } from "../rig/room.ts";

describe.skipIf(missing("tmux"))("launching a team", () => {
  let room: LaunchRoom;
  beforeAll(async () => {
    room = await new LaunchRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("seats its roles in a new worktree, and a second launch only reaches the leader", async () => {
    const receipt = await room.ok(["agents", "duo", "-w", "feat-x", "--bg", "[[say planned]]"]);
    expect(receipt).toMatch(
      /^launched duo in worktree #feat-x\n +path +\S+feat-x\n +board +blackboard.md\n +prompt +→ @lead/,
    );
    expect(receipt).toMatch(/@lead \(\w+-\w+\) +scripted +big +<- leader/);
    const lead = await room.reaches("@lead#feat-x", "success");
    expect(await room.tabNames()).toContainEqual(expect.stringContaining("#feat-x"));
    expect(await room.tmux("display", "-p", "-t", paneOf(lead), "#{pane_active}#{window_active}")).toBe("10");
    expect(await room.sh("touch blackboard.md plan-notes.md release-notes.md; git status -s", "feat-x")).toBe(
      "?? release-notes.md",
    );
    expect(existsSync(join(room.home, ".rimz/teams/consensus.md"))).toBe(true);

    expect(await room.ok(["agents", "duo#feat-x", "[[say once more]]"])).toContain("already running");
    await room.shows(lead, /● once more/);
    await room.focusIsOn(lead);
    expect(await room.agents()).toHaveLength(2);
  });

  test("of two teams launched at once into one tree, one wins", async () => {
    const both = await Promise.all(["duo", "rival"].map((team) => room.cli(["agents", team, "-w", "race", "--bg"])));
    expect(both.map(({ exitCode }) => exitCode).sort()).toEqual([0, 1]);
    expect(both.map(({ stderr }) => stderr).join()).toMatch(/#race holds \S+race: it is running/);
    expect((await room.agents()).filter(({ placement }) => placement.channel === "race")).toHaveLength(2);
  });

  test("a stopped team holds its checkout and its channel until its board is Done", async () => {
    await room.launch("duo", "-w", "held");
    await room.ok(["teams", "flip", "duo#held", "Plan", "begun"]);
    await room.ok(["agents", "stop", "@all#held"]);
    expect(await room.refusal("teams", "rival", "-w", "held")).toMatch(
      /its board is at Plan\n.*teams resume 'duo#held'/,
    );
    await room.ok(["teams", "flip", "duo#held", "Done", "given up"]);
    await room.ok(["teams", "rival", "-w", "held", "--bg"]);

    await room.launch("duo", "--channel", "triage");
    expect(await room.refusal("teams", "duo", "-w", "triage")).toContain("duo#triage holds #triage");
    expect(existsSync(room.pathOf("triage"))).toBe(false);
    expect(await room.refusal("agents", "hand", "--channel", "held")).toContain("lane of a worktree");
    await room.ok(["agents", "stop", "@all#triage"]);
  });

  test("in place it gets a lane of its own, and a missing seat returns by its role", async () => {
    await room.launch("duo");
    const lead = await room.ready("@lead#project/duo");
    expect(await room.tabNames()).toContainEqual(expect.stringContaining("team:duo"));
    const inLane = { env: { RIMZ_CHANNEL: "project/duo" } };
    expect((await room.cli(["agents", "dev"], inLane)).stderr).toContain("@dev is running");
    await room.ok(["agents", "stop", "@dev"], inLane);
    await room.ok(["message", "@dev", "--create", "[[say back]]"], inLane);
    expect(await room.reaches("@dev#project/duo", "success")).toMatchObject({ team: "duo", profile: "duo.dev" });
    await room.ok(["agents", "stop", lead.id]);
    expect(await room.refusal("teams", "duo", "do more")).toContain("its leader is not");
    expect((await room.json(["teams", "show", "duo#project/duo"])).instances).toHaveLength(1);
  });

  test("an agent that launches one is told where the answer will be", async () => {
    const env = { RIMZ_AGENT_ID: (await room.launch("scripted")).id };
    const receipt = await room.ok(["teams", "duo", "-w", "errand", "[[say ok]]"], { env });
    expect(receipt).toMatch(/response +\S+\.output\n +wait +rimz teams wait 'duo#errand'/);
  });

  test.each([
    [["duo", "stop"], 2, "rimz teams stop duo"],
    [["nobody"], 2, "no team and no command"],
    [["launch", "nobody"], 1, "teams: duo"],
    [["duo.dev"], 1, "rimz agents duo.dev"],
    [["duo#no", "-w", "no"], 2, "already says where"],
    [["duo", "--fresh"], 2, "-w NAME"],
    [["duo", "-w", "no", "--isolation", "sandbox"], 1, "has none"],
    [["duo", "-w", "no", "--detach"], 2, "needs a prompt"],
  ])("`teams %j` is refused, and makes no worktree", async (args, exitCode, said) => {
    expect(await room.cli(["teams", ...args])).toMatchObject({ exitCode, stderr: expect.stringContaining(said) });
    expect(existsSync(room.pathOf("no"))).toBe(false);
  });
});
