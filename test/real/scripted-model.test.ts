import { describe, expect, test } from "bun:test";
import { AgentPane } from "../rig/agent-pane.ts";
import { missing } from "../rig/programs.ts";
import { realAgents } from "../rig/real-agents.ts";
import { Sandbox } from "../rig/sandbox.ts";

describe.skipIf(missing("tmux"))("the scripted model", () => {
  test.each([
    ["claude", {}],
    ["claude", { subscription: true }],
    ["codex", {}],
    ["codex", { daemon: true }],
  ])("takes %s %j through a stream, an approval and a usage limit", async (kind, options) => {
    await using sandbox = new Sandbox();
    await using model = realAgents(sandbox, options);
    const pane = await AgentPane.open(sandbox, kind);

    const prompts = ["[[slow 1]] [[risky echo made >file]] hello", "[[limit]]"] as const;
    await pane.submit(prompts[0]);
    await pane.choose(/Yes/);
    await pane.shows(/echo #\d+: .* hello/);
    expect(sandbox.read("project/file")).toBe("made\n");

    await pane.submit(prompts[1]);
    await pane.shows(/hit your .*limit|mock rate_limit_error/);
    expect(model.prompts).toMatchObject(prompts.map((text) => ({ api: kind, text })));
  });
});
