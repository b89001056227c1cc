import { describe, expect, test } from "bun:test";
import { send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";
import { crash } from "../rig/rebirth.ts";
import { until } from "../rig/wait.ts";

const PAIR = `---
leader: lead
layout: lead,dev
stages: [Plan, Build]
roles:
  - {agent: thinker, role: lead, owns: [Plan]}
  - {agent: builder, role: dev, owns: [Build]}
---
Plan, then build.
`;

test.skipIf(missing("tmux"))(
  "every conversation comes back after tmux and the server are killed, and each queued message arrives once",
  async () => {
    await using room = new RealRoom();
    room.write(".rimz/agents/thinker.md", "---\nagent: claude\n---\n");
    room.write(".rimz/agents/builder.md", "---\nagent: codex\n---\n");
    room.write(".rimz/teams/pair.md", PAIR);
    await room.ok(["hooks", "install", "claude"]);
    await room.open();
    const ann = await room.start("claude", "-n", "ann");
    const byHand = await room.typeByHand("claude");
    const cody = await room.start("codex", "-n", "cody");
    const team = (await room.json(["agents", "pair", "--bg"])).agents.map(({ id }) => id);
    const tell = async (ref: string, text: string) =>
      (await send(room, [`@${ref}`, text])).becomes("delivered", 40_000);
    for (const agent of [ann, cody]) {
      await tell(agent.ref, "before the clear");
      await room.reaches(agent.ref, "success");
      await agent.submit("/clear");
      await room.reaches(agent.ref, "idle");
    }
    const ids = [ann.ref, byHand.ref, cody.ref, ...team];
    for (const [at, id] of ids.entries()) await tell(id, `task-${at} [[sh ./hold h${at}]]`);
    for (const at of ids.keys()) await room.holding(`h${at}`);
    const before = await Promise.all(ids.map((id) => room.agent(id)));
    const queued = await Promise.all(ids.map((id, at) => send(room, [`@${id}`, `queued-${at}`])));
    for (const message of queued) expect(await message.status()).toBe("queued");

    await crash(room);
    expect((await room.cli([])).stderr).toContain("resumed 5 agents");
    for (const message of queued) await message.becomes("delivered", 60_000);

    const after = await room.agents();
    expect(after).toHaveLength(5);
    for (const [at, { name, session_id, role, team, placement }] of before.entries()) {
      const { id } = after.find((agent) => agent.name === name);
      const card = await room.reaches(id, "success");
      expect(card).toMatchObject({ session_id, role, team, placement: { channel: placement.channel } });
      expect(room.model.prompts.filter(({ text }) => text.includes(`queued-${at}`))).toHaveLength(1);
      const sent = JSON.stringify(
        room.model.requests.findLast((it) => !it.side && JSON.stringify(it).includes(`queued-${at}`)),
      );
      expect([...new Set(sent.match(/task-\d|before the clear/g))]).toEqual([`task-${at}`]);
    }
  },
  180_000,
);

describe.skipIf(missing("tmux"))("a real agent that returns", () => {
  test("keeps the stricter mode that it was switched to, and stays parked if it cannot start", async () => {
    await using room = await new RealRoom().open();
    const [claude, codex] = [await room.start("claude-auto", "-n", "ann"), await room.start("codex", "-n", "cody")];
    await claude.shows(/mode on/);
    const isPlanning = async () => /plan mode on/.test(await claude.screen()) || void (await claude.press("BTab"));
    await until("plan mode", isPlanning, { every: 500, describe: () => claude.screen() });
    for (const name of ["@ann", "@cody"]) await room.ok(["message", name, "--wait", "hello"]);
    await codex.prompt("[[slow 100]]");
    await codex.goes("running");
    const sent = await send(room, ["@cody", "kept"]);

    await crash(room);
    room.write(".codex/config.toml", `${room.read(".codex/config.toml")}\nnot toml\n`);
    await room.ok(["start", "--no-attach"]);
    await room.shows(await room.agentWhere("@ann", "start", ({ pid }) => pid !== null), /plan mode on/);
    await room.sidebarShows(/1 agent parked/);
    expect(await sent.status()).toBe("queued");
  });
});
