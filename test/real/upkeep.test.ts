import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { processTable } from "../../src/os/process-table.ts";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("upkeep with real agents", () => {
  test("doctor understands them, one cannot reset the room, and the user's reset ends them mid-work", async () => {
    await using room = new RealRoom();
    room.claudeSettings({ permissions: { defaultMode: "default", allow: ["Bash(./hold:*)", "Bash(./try:*)"] } });
    room.write("project/try", "#!/bin/sh\nrimz reset --yes 2>said.part; mv said.part said\n", 0o755);
    await room.ok(["hooks", "install", "claude"]);
    await room.open();
    const agents = { claude: await room.typeByHand("claude"), codex: await room.start("codex") };
    await agents.claude.prompt("[[sh ./try]] [[sh ./hold claude]]");
    await agents.codex.prompt("[[sh ./hold codex]]");
    for (const name of Object.keys(agents)) await room.holding(name);
    await until("the agent's attempt", () => existsSync(`${room.project}/said`));
    expect(room.read("project/said")).toContain("an agent cannot reset");

    expect(await room.json(["doctor"])).toMatchObject({
      problems: 0,
      hooks: { unread_reports: [], agents: [{ kind: "claude", state: "installed" }, { state: "missing" }] },
      agents: { live: { running: 2 }, rows: [] },
    });
    const pids = (await room.agents()).map(({ pid }) => pid);
    expect((await room.cli(["reset", "--yes"])).stderr).toContain("Ended 2 agents");
    expect(pids.map((pid) => processTable.info(pid))).toEqual([undefined, undefined]);
    expect(room.processes().filter((pid) => processTable.argv(pid).join(" ").includes("./hold"))).toEqual([]);
    expect(await room.agents()).toEqual([]);
  });
});
