import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AgentPane } from "../rig/agent-pane.ts";
import { missing } from "../rig/programs.ts";
import { realAgents } from "../rig/real-agents.ts";
import { RealRoom } from "../rig/real-room.ts";
import { Sandbox } from "../rig/sandbox.ts";

describe.skipIf(missing("tmux"))("real agents", () => {
  test("finish their turns across a reload, and get their queued messages once", async () => {
    await using room = await new RealRoom().open();
    const kinds = ["claude", "codex"];
    for (const kind of kinds) {
      await room.start(kind, `[[sh ./hold ${kind}]]`);
      await room.holding(kind);
      await room.ok(["message", `@${kind}`, `queued for ${kind}`]);
    }
    // The same source, compiled later, is a newer build.
    const env = { RIMZ_BUILDS: join(room.home, "builds") };
    expect(await room.ok(["reload"], { env })).toMatch(/^Reloaded/);
    for (const kind of kinds) {
      expect((await room.agent(`@${kind}`)).status).toBe("running");
      room.release(kind);
      await room.ok(["message", `@${kind}`, "and after it", "--wait"]);
      expect(room.model.prompts.filter(({ text }) => text.includes(`queued for ${kind}`))).toHaveLength(1);
    }
  });

  test.each(["claude", "codex"])(
    "%s asks for trust again after an uninstall, with its own settings kept",
    async (kind) => {
      await using sandbox = new Sandbox();
      await using _model = realAgents(sandbox, { undecided: true });
      await sandbox.ok(["trust", "grant", "--agents", kind]);
      await (await AgentPane.open(sandbox, `${kind} 'say hi'`)).shows(/echo #/);
      await sandbox.ok(["hooks", "install", kind]);
      await sandbox.ok(["uninstall", "--all", "--yes"]);
      expect(existsSync(join(sandbox.home, ".rimz"))).toBe(false);
      await (await AgentPane.open(sandbox, `${kind} 'say hi'`)).shows(/Trust this/);
    },
  );
});
