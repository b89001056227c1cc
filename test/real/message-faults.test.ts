import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { fromUser, send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

const approved = (room: RealRoom) => readdirSync(room.project).filter((name) => name.startsWith("approved"));
const heard = (room: RealRoom, pattern: RegExp) => room.model.prompts.flatMap(({ text }) => text.match(pattern) ?? []);
const rests = (agent: RealAgent) =>
  agent.where("rest", (card) => /idle|success/.test(card.status) && card.queued_messages === 0, 40_000);

/** Denies each dialog as a user would, a moment after it opens. */
async function denyDialogs(agent: RealAgent, isOver: () => boolean): Promise<number> {
  let denied = 0;
  const isOpen = async () => /^ *[❯›] 1\. Yes/m.test(await agent.screen());
  while (!isOver()) {
    const wasOpen = await isOpen();
    await Bun.sleep(wasOpen ? 500 : 100);
    if (!wasOpen || !(await isOpen())) continue;
    await agent.press("Escape");
    denied++;
    await Bun.sleep(300);
  }
  return denied;
}

describe.skipIf(missing("tmux")).each(["claude", "codex"])("the real %s", (kind) => {
  test("approves nothing when its dialog opens just before or during a send", async () => {
    await using room = await new RealRoom().open();
    const agent = await room.start(kind, "--name", "it");
    // The delays are the input: they spread the send over the moment at which the dialog opens.
    const delays = [0, 15, 30, 60, 100, 160];
    for (const delay of delays) {
      await agent.prompt(`[[risky touch approved-${delay}]]`);
      await Bun.sleep(delay);
      const sent = await send(room, ["@it", "--schedule", "1h", `race ${delay}.`]);
      await room.cli(["message", "steer", sent.id]);
      let isOver = false;
      const user = denyDialogs(agent, () => isOver);
      await room.cli(["message", "edit", sent.id, "--no-schedule"]);
      await sent.becomes("delivered", 30_000).finally(() => rests(agent).finally(() => (isOver = true)));
      await user;
    }
    expect(approved(room)).toEqual([]);
    expect(heard(room, /race \d+/g)).toEqual(delays.map((delay) => `race ${delay}`));
  });

  test("gets a message once when its receipt is 5 s late, and the sender and the server are killed", async () => {
    await using room = await new RealRoom().open();
    const agent = await room.start(kind, "--name", "it");
    await room.ok(["message", "@it", "--wait", "warm"]);
    const hook = room.read(".rimz/bin/hook");
    room.write(".rimz/bin/hook", `[ ! -e "$HOME/slow" ] || { rm "$HOME/slow"; sleep 5; }\n${hook}`);
    room.write("slow", "");
    const sender = Bun.spawn([room.rimz, "message", "@it", "--wait", "only once"], {
      ...{ cwd: room.project, env: room.env, stdout: "ignore", stderr: "ignore" },
    });
    await until("the hook to stall", () => !readdirSync(room.home).includes("slow"));
    sender.kill("SIGKILL");
    process.kill(room.servers()[0], "SIGKILL");
    await until("the model to hear it", () => heard(room, /only once/g).length > 0);
    await rests(agent);
    expect(await room.json(["message", "list", "--limit", "1"])).toMatchObject([{ status: "delivered", attempts: 1 }]);
    expect(heard(room, /only once/g)).toHaveLength(1);
  });

  test("in vim mode takes a message as text, in either mode", async () => {
    await using room = await new RealRoom().open();
    room.claudeSettings({ editorMode: "vim" });
    const agent = await room.start(kind, "--name", "it");
    if (kind === "codex") await agent.submit("/vim");
    await agent.shows(/INSERT|NORMAL/);
    for (const [key, text] of [
      ["Escape", "dd x normal"],
      ["i", "dd x insert"],
    ]) {
      const isInMode = async () => /INSERT/.test(await agent.screen()) === (key === "i");
      if (!(await isInMode())) await agent.press(key);
      await until(`the mode after ${key}`, isInMode, { describe: () => agent.screen() });
      await (await send(room, ["@it", text])).becomes("delivered");
      await rests(agent);
      expect(room.model.prompts.at(-1).text.trim()).toBe(fromUser(text));
    }
  });

  test("leaves a shell at Ctrl-Z, into which nothing is typed", async () => {
    await using room = await new RealRoom().open();
    const agent = await room.typeByHand(`rimz agents ${kind} --name it`);
    await room.ok(["message", "@it", "--wait", "warm"]);
    await agent.press("C-z");
    await agent.shows(/Stopped/);
    const sent = await send(room, ["@it", "when you are back"]);
    await sent.isBlockedBy(/no live pane/);
    expect(await agent.screen()).not.toContain("you are back");
    await room.type(agent.id, "fg");
    await sent.becomes("delivered");
  });
});

describe.skipIf(missing("tmux"))("500 messages to real agents", () => {
  test("arrive once and in order, and approve nothing, with dialogs opening and the server killed", async () => {
    await using room = await new RealRoom().open();
    const names = ["claude", "codex", "claude", "codex"].map((kind, at) => `${kind}${at}`);
    const agents: RealAgent[] = [];
    for (const name of names) agents.push(await room.start(name.slice(0, -1), "--name", name));
    const dice = await fc.sample(fc.noBias(fc.nat(999)), { seed: 7, numRuns: 1000 });
    let [isOver, kills] = [false, 0];
    const users = agents.map((agent) => denyDialogs(agent, () => isOver));
    const killer = (async () => {
      for (; !isOver; await Bun.sleep(300 + 2 * dice[500 + (kills % 500)])) {
        for (const pid of room.servers()) kills += Number(process.kill(pid, "SIGKILL"));
      }
    })();
    const marks = names.map((name) => Array.from({ length: 125 }, (_, at) => `<${name} ${at}>`));
    try {
      await Promise.all(
        names.map(async (name, lane) => {
          for (const [at, mark] of marks[lane].entries()) {
            const roll = dice[lane * 125 + at];
            await room.ok(["message", `@${name}`, roll < 120 ? `${mark} [[risky touch approved-${roll}]]` : mark]);
            await Bun.sleep(roll % 400);
          }
          await rests(agents[lane]);
        }),
      );
    } finally {
      isOver = true;
      await Promise.all([killer, ...users]);
    }
    const dialogs = await Promise.all(users);
    expect(approved(room)).toEqual([]);
    expect(names.map((name) => heard(room, new RegExp(`<${name} \\d+>`, "g")))).toEqual(marks);
    const stored = await room.json(["message", "list", "--limit", "0"]);
    expect(stored.map(({ status }) => status)).toEqual(Array(500).fill("delivered"));
    expect(Math.min(kills, ...dialogs)).toBeGreaterThan(2);
  }, 300_000);
});
