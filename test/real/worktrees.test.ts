import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";
import { paneOf } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux")).each(["claude", "codex"])("the real %s in a worktree", (kind) => {
  test("its work shows in the header; closing its pane removes a finished tree, and quitting does not", async () => {
    await using room = await new RealRoom().open();
    await room.attach({ cols: 150, rows: 40 });
    const start = async (name: string) => {
      const { path } = await room.json(["worktree", "new", name]);
      const script = `echo 1 >${name}; git add .; git commit -qm ${name}; git -C "$0" merge -q ${name}`;
      expect((await room.run(["sh", "-ec", script, room.project], { cwd: path })).exitCode).toBe(0);
      const agent = await room.start(`${kind}-ask`, "[[say ready]]", "--cwd", path);
      await agent.where("rest", (card) => card.status === "success", 40_000);
      return { agent, path };
    };
    const quit = await start("quit");
    const closed = await start("closed");
    await room.sidebarShows(/⑂ closed +≡/);
    await closed.agent.prompt("[[risky seq 3 >draft]] [[say wrote]]");
    await closed.agent.choose(/Yes/);
    await room.sidebarShows(/⑂ closed +\+3 ⑂/, 40_000);
    await room.run(["rm", `${closed.path}/draft`]);

    await quit.agent.submit("/exit");
    await quit.agent.where("end", (card) => card.status === "ended");
    await room.tmux("kill-pane", "-t", paneOf(await closed.agent.card()));
    // Clean-ups run in order, so one for the agent that quit would have come first.
    await until("the tree to go", () => /removed closed/.test(room.serverLog()), { describe: () => room.describe() });
    expect([closed.path, quit.path].map((path) => existsSync(path))).toEqual([false, true]);
  }, 120_000);
});
