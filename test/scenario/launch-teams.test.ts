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
});
