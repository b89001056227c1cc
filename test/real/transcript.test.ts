import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux")).each(["claude", "codex"])("the transcript and the pane of the real %s", (kind) => {
  let room: RealRoom;
  let agent: RealAgent;
  const said = async (...args: string[]): Promise<string[]> =>
    (await room.json(["transcript", ...args])).entries.map(({ from, text }) => `${from}: ${text}`);
  const rests = () => agent.where("rest", (card) => card.status === "success");
  const replies = async (text: string) => {
    const has = async () => (await said()).includes(`@it: ${text}`);
    await until(`the reply ${text}`, has, { every: 100, timeout: 40_000, describe: () => room.describe() });
    await rests();
  };

  beforeAll(async () => {
    room = await new RealRoom().open();
    await room.attach({ cols: 150, rows: 40 });
    agent = await room.start(kind, "[[say launched]]", "--name", "it");
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("has each prompt and reply once, however it came, also after a restart", async () => {
    await replies("launched");
    await room.ok(["pane", "send", "@it", "[[say typed]]", "--enter"]);
    await replies("typed");
    for (const pid of room.servers()) process.kill(pid, "SIGKILL");
    await room.ok(["message", "@it", "--wait", "[[say 迁移 réussie]]"]);
    await rests();
    const exchanges = ["launched", "typed", "迁移 réussie"].map((text) => [`user: [[say ${text}]]`, `@it: ${text}`]);
    expect(await said()).toEqual(exchanges.flat());
    expect(await said("--search", "reussie 迁移")).toEqual(exchanges[2]);
    expect(await room.ok(["pane", "capture", "@it"])).toContain("réussie");
  });

  test("takes no approval from another agent's keys, and records the user's", async () => {
    const peer = await room.launch("scripted", "--name", "peer", "--new-tab");
    await agent.prompt("[[risky touch approved]] [[say touched]]");
    await agent.shows(/1\. Yes/);
    for (const keys of [["--enter"], ["1"]]) {
      const refused = await room.cli(["pane", "send", "@it", ...keys], { env: { RIMZ_AGENT_ID: peer.id } });
      expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("an agent may not type") });
    }
    expect(existsSync(`${room.project}/approved`)).toBe(false);
    await agent.choose(/Yes/);
    await replies("touched");
    expect(await room.ok(["transcript", "-n", "4"])).toMatch(
      /│ @it asks permission .*\n│ .*touch approved\n(│ .*\n)*│ +● allow\n/i,
    );
  });
});
