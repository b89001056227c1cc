import { describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";

describe.skipIf(missing("tmux"))("a real agent's start", () => {
  test("that is held at the question of folder trust needs the user, until they answer it", async () => {
    await using room = await new RealRoom().open();
    const cwd = `${room.directory}/strange`;
    mkdirSync(cwd);
    await room.run(["git", "init", "-q", cwd]);
    const agents = [await room.start("claude", "--cwd", cwd), await room.start("codex", "--cwd", cwd)];
    for (const agent of agents) {
      await agent.shows(/trust/i);
      expect((await agent.where("wait", (card) => card.status === "waiting")).ask.text).toContain("has not started");
    }
    const [claude, codex] = agents;
    if (!/❯ (\d\. )?Yes/.test(await claude.screen())) await claude.press("Down");
    await claude.press("Enter");
    await codex.press("Enter");
    for (const agent of agents) await agent.where("rest", (card) => card.status === "idle");
  });

  test("is not held by Codex's review of the hooks that were installed for hand-typed agents", async () => {
    await using room = await new RealRoom().open();
    await room.ok(["hooks", "install", "codex"]);
    expect(await room.ok(["agents", "codex", "[[say unheld]]", "-p", "--timeout", "20s"])).toBe("unheld\n");
    expect(room.read(".codex/config.toml")).not.toContain("trusted_hash");
    expect((await room.cli(["doctor"])).stdout).toContain("codex has hooks that it does not run yet");
  });
});
