import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { fromUser, send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";

describe.skipIf(missing("tmux"))("rimz message", () => {
  let room: TestRoom;
  let names = 0;
  const launch = async (...args: string[]) => {
    const name = `m${++names}`;
    return { ...(await room.launch("scripted", "--name", name, ...args)), at: `@${name}` };
  };
  /** An agent that works until `free` is called. */
  const busy = async (...args: string[]) => {
    const agent = await launch("[[work 600]]", ...args);
    await room.reaches(agent.id, "running");
    return { ...agent, free: () => room.tmux("send-keys", "-t", paneOf(agent), "Escape") };
  };
  const textOf = async (sent) => (await sent.show()).message.text;

  beforeAll(async () => {
    room = await new TestRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("parks behind a turn, shows on the card, and goes in one paste when the turn ends", async () => {
    const agent = await busy();
    const [first, second] = [await send(room, [agent.at, "[[say one]]"]), await send(room, [agent.at, "[[say two]]"])];
    expect(first.receipt).toBe(
      `queued for ${agent.at} (${first.id}) — ${agent.at} is running; send now: rimz message steer ${first.id}\n`,
    );
    expect(second.receipt).toEndWith(`— behind ${first.id}\n`);
    await room.sidebarShows(/✉ 2/);
    await agent.free();
    await second.becomes("delivered");
    const [one, two] = [(await first.show()).message, (await second.show()).message];
    expect(one).toMatchObject({ status: "delivered", attempts: 1, delivered_at: two.delivered_at });
    expect((await room.agent(agent.id)).queued_messages).toBe(0);
    expect(await room.ok(["agents", "show", agent.at])).toMatch(/last said\n.*user +\[\[say two\]\]/s);
  });

  test("takes its text from an argument, standard input or a file, as users save them", async () => {
    const { at } = await busy();
    expect(await textOf(await send(room, [at, " a\\nb \\\\n \\t "]))).toBe("a\nb \\n \\t");
    expect(await textOf(await send(room, [at, "- a list"]))).toBe("- a list");
    expect(await textOf(await send(room, [at, "look", "--stdin"], { stdin: "x\\n\n" }))).toBe(
      "look\n\n<stdin>\nx\\n\n</stdin>",
    );
    const file = room.write("note", "\ufeff  kept\r\n");
    expect(await textOf(await send(room, [at, "--file", file]))).toBe("  kept");
    const piped = await room.run(["sh", "-c", `echo forgotten | "$0" message ${at} alone`, room.rimz]);
    expect(piped.stderr).toContain("--stdin");
  });

  test.each([
    [["coder", "hello"], 2, /no address.*@coder/s],
    [["--steer"], 2, /whom/],
    [["@m1"], 2, /empty/],
    [["@m1", "x", "--steer", "--on", "any"], 2, /--on/],
    [["@m1", "--wait", "5m"], 2, /--wait=5m/],
    [["@m1", "x", "--json"], 2, /add --wait/],
    [["@m1", "x", "--schedule", "0s"], 2, /above zero/],
    [["@m1", "x", "--schedule", "25:00"], 2, /17:30/],
    [["@m1", "x", "--after", "@m1"], 2, /names the recipient/],
    [["@m1", "x", "--smart-compact", "150%"], 2, /180k/],
    [["@m1", "--file", "absent"], 1, /absent/],
    [["@scripted", "x"], 1, /@m1.*@m2/s],
    [["show", "msg_0"], 1, /no message/],
  ])("refuses %j", async (args, exitCode, says) => {
    while (names < 2) await launch();
    expect(await room.cli(["message", ...args])).toMatchObject({ exitCode, stderr: expect.stringMatching(says) });
  });

  test("refuses more than 1 MiB, and stores nothing of it", async () => {
    const { at } = await launch();
    const result = await room.cli(["message", at, "--stdin"], { stdin: "x".repeat(5 << 20) });
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("1048576") });
    expect(await room.json(["message", "list", at])).toEqual([]);
  });

  test("keeps a message for nobody as errored, lists who is there, and can send it again later", async () => {
    const { at } = await launch();
    const result = await room.cli(["message", "@late", "[[say found]]"]);
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(at) });
    const [{ message_id }] = await room.json(["message", "list", "--status", "errored"]);
    const late = await room.launch("scripted", "--name", "late");
    await (await send(room, ["requeue", message_id])).becomes("delivered");
    await room.shows(late, /● found/);
  });

  test("edits, cancels, clears and hurries what is queued, and archives it when its agent ends", async () => {
    const agent = await launch();
    const later = (text: string) => send(room, [agent.at, text, "--schedule", "1h30m"]);
    const [edited, canceled, cleared] = [await later("[[say old]]"), await later("no"), await later("no")];
    expect(edited.receipt).toMatch(/— opens /);
    await room.ok(["message", "edit", edited.id, "--text", "[[say new]]"]);
    await room.ok(["message", "steer", edited.id]);
    await room.shows(agent, /● new/);
    expect((await room.cli(["message", "edit", edited.id, "--text", "x"])).exitCode).toBe(1);
    expect((await room.cli(["message", "cancel", edited.id, canceled.id])).exitCode).toBe(1);
    await room.ok(["message", "clear", agent.at]);
    const orphan = await later("no");
    await room.ok(["agents", "stop", agent.at]);
    const statuses = await Promise.all([edited, canceled, cleared, orphan].map((sent) => sent.status()));
    expect(statuses).toEqual(["delivered", "canceled", "canceled", "archived"]);
  });

  test("fires a schedule after the server was killed, and holds nobody up meanwhile", async () => {
    const { at } = await launch();
    const scheduled = await send(room, [at, "[[say later]]", "--schedule", "2s"]);
    expect(await room.ok(["message", at, "--wait", "[[say now]]"])).toBe("now\n");
    process.kill(room.servers()[0], "SIGKILL");
    await scheduled.becomes("delivered");
    const { not_before, delivered_at } = (await scheduled.show()).message;
    expect(Date.parse(delivered_at)).toBeGreaterThan(Date.parse(not_before) - 20);
  });

  test("with --after waits for the other agent, and for what is queued for that", async () => {
    const [first, second] = [await busy(), await launch()];
    const work = await send(room, [first.at, "[[work 0.5]]"]);
    const sent = await send(room, [second.at, "[[say next]]", "--after", first.at]);
    expect(sent.receipt).toEndWith(`— after ${first.at}\n`);
    await first.free();
    await sent.becomes("delivered");
    const [before, after] = [(await work.show()).message, (await sent.show()).message];
    expect(Date.parse(after.delivered_at) - Date.parse(before.delivered_at)).toBeGreaterThan(450);
  });

  test("to @all reaches a lane, and gives the replies by handle", async () => {
    const [quick, slow] = [await launch("--channel", "fan"), await busy("--channel", "fan")];
    const any = await room.cli(["message", "@all#fan", "--wait", "--any", "[[say first]]"]);
    expect(any).toMatchObject({ exitCode: 0, stdout: `${quick.at}:\nfirst\n` });
    const all = await room.cli(["message", "@all", "--channel", "fan", "--wait=2s", "--json", "[[say second]]"]);
    expect(all.exitCode).toBe(124);
    expect(JSON.parse(all.stdout)).toMatchObject({
      [quick.at]: { status: "completed", reply: "second" },
      [slow.at]: { status: "timed_out", reply: null },
    });
    const queued = await room.json(["message", "list", slow.at, "--status", "queued"]);
    expect(queued.map(({ text }) => text)).toEqual(["@all, [[say second]]", "@all, [[say first]]"]);
  });

  test("goes on waiting through a kill of the server, and is told when its agent is killed", async () => {
    const agent = await busy();
    const replied = room.cli(["message", agent.at, "--wait", "[[say survived]]"]);
    await room.agentWhere(agent.id, "have a message", (card) => card.queued_messages === 1);
    process.kill(room.servers()[0], "SIGKILL");
    await agent.free();
    expect(await replied).toMatchObject({ exitCode: 0, stdout: "survived\n" });
    expect(await room.json(["message", "list", agent.at])).toHaveLength(1);

    const lost = room.cli(["message", agent.at, "--wait", "[[work 600]]"]);
    await room.reaches(agent.id, "running");
    process.kill(agent.pid, "SIGKILL");
    expect(await lost).toMatchObject({ exitCode: 1, stdout: "" });
  });

  test("lands whatever its length does to the last row", async () => {
    const agent = await launch();
    const { width } = (await room.panes()).find(({ id }) => id === paneOf(agent));
    const filling = 3 * width - `❯ ${fromUser("[[say x]] ")} `.length;
    for (const length of [filling - 1, filling, filling + 1])
      expect(await room.ok(["message", agent.at, "--wait=10s", `[[say x]] ${"y".repeat(length)}`])).toBe("x\n");
  });

  test("says that the turn which it waits for has stopped at an ask", async () => {
    const { at } = await launch();
    const result = await room.cli(["message", at, "--wait=1s", "[[run make]]"]);
    expect(result).toMatchObject({ exitCode: 124, stderr: expect.stringContaining(`rimz asks show ${at}`) });
  });

  test("with --no-enter leaves the text for the user to submit", async () => {
    const agent = await launch();
    const sent = await send(room, [agent.at, "--no-enter", "--no-from", "[[say mine]]"]);
    await room.shows(agent, /❯ \[\[say mine\]\]/);
    expect(await sent.status()).toBe("sent");
    await room.tmux("send-keys", "-t", paneOf(agent), "Enter");
    await sent.becomes("delivered");
  });

  test("with --create launches the kind that nobody answers to", async () => {
    expect(await room.ok(["message", "@scripted#fresh", "--create", "[[say born]]"])).toMatch(/^launched /);
    await room.shows(await room.reaches("@scripted#fresh", "success"), /● born/);
  });

  test("refuses the younger of two waits by which agents would wait for each other", async () => {
    const [one, two, three] = [await busy(), await busy(), await busy()];
    const as = ({ id }) => ({ env: { RIMZ_AGENT_ID: id } });
    const refused = { exitCode: 1, stderr: expect.stringContaining("could never end") };
    const asked = room.cli(["message", two.at, "--wait", "[[say late]]"], as(one));
    await room.agentWhere(two.id, "have a message", (card) => card.queued_messages === 1);
    expect(await room.cli(["agents", "wait", one.at], as(two))).toMatchObject(refused);

    const joined = room.cli(["agents", "wait", three.at], as(two));
    const circle = room.cli(["message", one.at, "--wait", "[[say round]]"], as(three));
    expect(await Promise.race([joined, circle])).toMatchObject(refused);
    for (const agent of [three, two, one]) await agent.free();
    const results = await Promise.all([joined, circle]);
    expect(results.filter(({ stderr }) => stderr.includes("could never end"))).toHaveLength(1);
    expect((await asked).stdout).toBe("late\n");
    await room.ok(["agents", "stop", one.at]);
  });

  test("that is parked behind a failed turn does not keep `agents wait` waiting", async () => {
    const agent = await launch("[[fail Broken]]");
    await room.reaches(agent.id, "failed");
    await send(room, [agent.at, "parked"]);
    expect(await room.cli(["agents", "wait", agent.at, "--timeout", "5s"])).toMatchObject({ exitCode: 1 });
  });

  test("from an agent names it, and lets it neither force a permission nor change the user's message", async () => {
    const [me, other] = [await launch("--channel", "there"), await launch("[[run make]]")];
    await room.reaches(other.id, "waiting");
    const env = { RIMZ_AGENT_ID: me.id };
    const to = `${other.at}#main`;
    const [mine, users] = [await send(room, [to, "hello"], { env }), await send(room, [to, "hello"])];
    expect((await mine.show()).message.sender.from).toBe(`${me.at}#there (scripted)`);
    for (const args of [
      [to, "--force", "x"],
      [to, "--no-from", "/exit"],
      ["edit", users.id, "--text", "x"],
      ["cancel", users.id],
      ["@all", "anyone?"],
    ])
      expect(await room.cli(["message", ...args], { env })).toMatchObject({ exitCode: 1 });
    expect((await room.agent(other.id)).status).toBe("waiting");
  });
});
