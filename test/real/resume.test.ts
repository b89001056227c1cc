import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AgentPane } from "../rig/agent-pane.ts";
import { define, markdown } from "../rig/definitions.ts";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";
import { paneOf } from "../rig/room.ts";

describe.skipIf(missing("tmux"))("the real CLI's own resume", () => {
  test.each([
    ["claude", "claude-sonnet-5-6"],
    ["codex", "gpt-6.3-astra-mini"],
  ])("gives %s its newest conversation after a restart and after a stop", async (kind, model) => {
    await using room = await new RealRoom().open();
    const answered = async (prompt: string) => {
      const isDone = ({ status }: { status: string }) =>
        status === "success" && room.model.prompts.at(-1)?.text.includes(prompt);
      const card = await room.agentWhere("ann", `answer ${prompt}`, isDone, 40_000);
      return { card, sent: JSON.stringify(room.model.requests.findLast((it) => JSON.stringify(it).includes(prompt))) };
    };
    await room.start(`${kind}-ask`, "-n", "ann", "-w", "tree");
    expect(await room.ok(["agents", "restart", "ann"])).toMatch(/^restarted fresh as @ann — /);
    await room.ok(["message", "@ann", "before the clear"]);
    const pane = new AgentPane(room, paneOf((await answered("before the clear")).card));
    await pane.submit("/clear");
    await room.reaches("ann", "idle");
    await room.ok(["message", "@ann", "after the clear"]);
    const { session_id } = (await answered("after the clear")).card;

    await room.ok(["message", "@ann", "--schedule", "1h", "held back"]);
    expect(await room.ok(["agents", "restart", "ann"])).toBe("restarted @ann\n");
    const [held] = (await room.json(["agents", "show", "ann"])).messages;
    await room.ok(["message", "steer", held.message_id]);
    const restarted = await answered("held back");
    expect(restarted.card).toMatchObject({ session_id, mode: "ask" });
    expect(restarted.sent).toContain("after the clear");
    expect(restarted.sent).not.toContain("before the clear");

    await room.ok(["agents", "stop", "ann"]);
    await room.ok(["agents", kind, "once more", "--continue", "--model", model]);
    const continued = await answered("once more");
    expect(continued.card).toMatchObject({ session_id, mode: "ask" });
    expect(continued.sent).toContain("held back");
    expect(room.model.prompts.at(-1)).toMatchObject({ model });
    expect((await room.ok(["transcript", "#tree", "--all"])).match(/^ *after the clear$/gm)).toHaveLength(1);
  });

  test.each(["claude", "codex"])("leaves %s the instructions that its conversation began with", async (kind) => {
    await using room = await new RealRoom().open();
    const turnWith = async (text: string, start: string[]) => {
      define(room, { "agents/voice.md": markdown(`agent: ${kind}`, text) });
      await room.ok(["agents", ...start]);
      await room.ok(["message", "@voice", "--wait", "[[say heard]]"]);
      return JSON.stringify(room.model.requests.findLast(({ side }) => !side));
    };
    expect(await turnWith("Speak like a sailor.", ["voice"])).toContain("like a sailor");
    expect(await turnWith("Speak like a judge.", ["restart", "voice"])).toContain("like a sailor");
    const pane = new AgentPane(room, paneOf(await room.agent("voice")));
    await pane.submit("/clear");
    await room.reaches("voice", "idle");
    expect(await turnWith("Speak like a judge.", ["show", "voice"])).toContain("like a judge");
  });

  test("a Codex that its arguments made read-only stays so, and so does a Codex that it launches", async () => {
    await using room = await new RealRoom().open();
    const canWrite = async (ref: string): Promise<boolean> => {
      await room.reaches(ref, "success", 40_000);
      return existsSync(join(room.project, `${ref}.txt`));
    };
    const write = (ref: string) => `[[sh touch ${ref}.txt]]`;
    await room.start("codex", "-n", "free", write("free"));
    expect(await canWrite("free")).toBe(true);

    await room.start("codex", "-n", "reader", "hello there", "--", "-s", "read-only");
    await room.reaches("reader", "success", 40_000);
    await room.ok(["agents", "restart", "reader"]);
    await room.ok(["message", "@reader", write("reader")]);
    expect(await canWrite("reader")).toBe(false);

    const env = { RIMZ_AGENT_ID: (await room.agent("reader")).id };
    await room.ok(["agents", "codex", "-n", "child", "--detach", write("child")], { env });
    expect(await canWrite("child")).toBe(false);
  });
});
