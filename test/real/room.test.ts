import { describe, expect, test } from "bun:test";
import { processTable } from "../../src/os/process-table.ts";
import { AgentPane } from "../rig/agent-pane.ts";
import { installPackage } from "../rig/install.ts";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom, reviewHooks } from "../rig/real-room.ts";
import type { Terminal } from "../rig/terminal.ts";

const SIDEBAR_COLUMNS = 32;
const GLYPHS = { idle: "○", working: "[\u2800-\u28ff]", waiting: "\\?", done: "✓" };

/** Takes an agent from idle to done, as the person at the terminal sees it. */
async function walkThrough(room: RealRoom, terminal: Terminal, agent: RealAgent, name: string): Promise<void> {
  const { kind } = await agent.card();
  const shows = (state: keyof typeof GLYPHS) =>
    terminal.shows(new RegExp(`^.${GLYPHS[state]} ${kind}`, "m"), SIDEBAR_COLUMNS);
  await shows("idle");
  await agent.prompt(`[[sh ./hold ${name}-1]] [[risky ./guarded ${name}-2]] [[say finished]]`);
  await room.holding(`${name}-1`);
  await shows("working");
  await room.tmux("select-window", "-t", await room.shell());
  room.release(`${name}-1`);
  await shows("waiting");
  await terminal.click(new RegExp(`^.\\? ${kind}`));
  await room.focusIsOn(agent.id);
  await terminal.shows(/1\. Yes/);
  await agent.choose(/Yes/);
  await room.holding(`${name}-2`);
  await shows("working");
  room.release(`${name}-2`);
  await shows("done");
  await agent.goes("running", "waiting", "running", "success");
}

const trustHooks = <Pane extends AgentPane>(pane: Pane) => reviewHooks(pane, "Trust all");

function daemonOf(room: RealRoom): number | undefined {
  return room.processes().find((pid) => processTable.argv(pid).includes("--managed-daemon"));
}

describe.skipIf(missing("tmux"))("a room from the installed package", () => {
  test("shows a launched and a hand-typed agent of each kind from idle to done", async () => {
    await using room = new RealRoom();
    await installPackage(room, "tarball");
    await room.ok(["hooks", "install"]);
    await room.open();
    const terminal = await room.attach();

    for (const [name, arrive] of Object.entries({
      "launched-claude": () => room.start("claude"),
      "typed-codex": () => room.typeByHand("codex").then(trustHooks),
      "launched-codex": () => room.typeByHand("rimz agents codex"),
      "typed-claude": () => room.typeByHand("claude"),
    })) {
      const agent = await arrive();
      await walkThrough(room, terminal, agent, name);
      await room.ok(["agents", "stop", agent.ref]);
    }
    expect(await room.agents()).toEqual([]);
  });

  test("tells apart two Codexes in one directory, on a shared daemon that was started outside it", async () => {
    await using room = new RealRoom({ daemon: true });
    await installPackage(room, "tarball");
    await room.ok(["hooks", "install", "codex"]);
    const outsider = await trustHooks(await AgentPane.open(room, "codex"));
    await outsider.shows(/^›(?! \d)/m);
    expect(daemonOf(room)).toBeDefined();
    await room.open();
    const terminal = await room.attach();
    const [first, second] = [await room.typeByHand("codex"), await room.typeByHand("codex")];

    await outsider.submit("[[risky ./hold outside]]");
    await outsider.shows(/1\. Yes/);
    await walkThrough(room, terminal, second, "second");
    expect(await first.goes()).toMatchObject({ status: "idle", session_id: null });
    await walkThrough(room, terminal, first, "first");
    await second.goes("running", "waiting", "running", "success");

    const sessionOf = (name: string) => room.model.prompts.find(({ text }) => text.includes(name)).session;
    expect((await first.card()).session_id).toBe(sessionOf("first"));
    expect((await second.card()).session_id).toBe(sessionOf("second"));
    expect(await room.agents()).toHaveLength(2);

    await first.prompt(`[[risky '${room.rimz}' agents show @me --json >me 2>&1]] [[say known]]`);
    await first.choose(/Yes/);
    await first.goes("running", "waiting", "running", "success");
    expect(room.read("project/me")).toContain(`"id": "${first.ref}"`);

    await first.prompt("/clear");
    await first.goes("idle");
    await first.prompt("[[error 400]] afresh");
    expect((await first.goes("running", "failed")).session_id).toBe(sessionOf("afresh"));
    await second.goes("running", "waiting", "running", "success");
  });
});

describe.skipIf(missing("tmux"))("a Codex that started the shared daemon", () => {
  test("leaves it to the others when it is stopped", async () => {
    await using room = new RealRoom({ daemon: true });
    await room.ok(["hooks", "install", "codex"]);
    await room.open();
    const starter = await trustHooks(await room.typeByHand("codex"));
    await starter.prompt("[[sh ./hold stopped]] [[say finished]]");
    await room.holding("stopped");
    const daemon = daemonOf(room);
    const other = await room.typeByHand("codex");
    await other.shows(/^›/m);

    await room.ok(["agents", "stop", starter.ref]);
    room.release("stopped");
    await other.prompt("[[say still here]]");
    await other.goes("running", "success");
    expect(daemon).toBeDefined();
    expect(daemonOf(room)).toBe(daemon);
    expect(await room.agents()).toHaveLength(1);
  });
});
