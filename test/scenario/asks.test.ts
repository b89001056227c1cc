import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { CardJson } from "../../src/cards/json.ts";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("asks", () => {
  let room: TestRoom;
  let agent: CardJson;
  const raise = async (prompt: string): Promise<string> => {
    await room.agentWhere("@it", "rest", ({ status }) => /idle|success/.test(status));
    await room.type(agent, prompt);
    return (await room.reaches("@it", "waiting")).ask.id;
  };
  const exitOf = async (...args: string[]) => (await room.cli(args)).exitCode;

  beforeAll(async () => {
    room = await new TestRoom().open();
    agent = await room.launch("scripted", "--name", "it");
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("with none open", async () => {
    expect(await room.cli(["asks"])).toMatchObject({ exitCode: 0, stdout: "", stderr: "No open asks.\n" });
    expect(await room.json(["asks"])).toEqual([]);
    for (const ref of ["@it", "@nobody", "ask_00"]) {
      expect([await exitOf("asks", "show", ref), await exitOf("answer", ref, "1")]).toEqual([1, 2]);
    }
  });

  test("questions are shown, checked and answered", async () => {
    const id = await raise("[[say Both pass.]] [[ask Store? | sqlite | redis // Checks? |+ lint |+ unit |+ e2e]]");
    expect(await room.ok(["asks"])).toMatch(
      new RegExp(`^AGENT +NAME +KIND +AGE +ASK\n@it +scripted +question .*\n.*${id}`),
    );
    const shown = await room.ok(["asks", "show", id]);
    expect(shown).toContain("> Both pass.\n\nStore?\n  1. sqlite\n  2. redis\n\nChecks? (pick any)");
    expect(shown).toContain(`rimz answer ${id} <1-2> <1-3,…>`);

    const refused = await room.cli(["answer", "@it", "3", "1"]);
    expect(refused).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("Store? 1 sqlite, 2 redis") });
    expect(await exitOf("answer", "@it")).toBe(3);
    expect(await exitOf("answer", "@it", "--json", "absent.json")).toBe(3);
    expect(await exitOf("answer", "@it", "1", "--text", "x")).toBe(2);

    expect(await room.ok(["answer", "@it", "REDIS", "3,1"])).toBe(`answered @it: redis; lint, e2e  ${id}\n`);
    await room.shows(agent, /Going with: redis; lint, e2e/);
  });

  test("an agent may answer a question, but no permission and no plan", async () => {
    const asAgent = { env: { RIMZ_AGENT_ID: agent.id } };
    for (const step of ["run make", "plan Rewrite it"]) {
      await raise(`[[${step}]] [[say went ahead]]`);
      for (const choice of ["1", "deny"]) expect((await room.cli(["answer", "@it", choice], asAgent)).exitCode).toBe(3);
      await room.ok(["answer", "@it", "deny"]);
    }
    await raise("[[ask Name?]]");
    await room.ok(["answer", "@it", "--text", "Ada"], asAgent);
    await room.shows(agent, /Going with: Ada/);
    expect(await room.screen(agent)).not.toContain("● went ahead");
  });

  test("what the user has begun to type is left alone", async () => {
    await raise("[[ask Name?]]");
    await room.tmux("send-keys", "-t", paneOf(agent), "-l", "Gra");
    await room.shows(agent, /answer: Gra/);
    expect(await exitOf("answer", "@it", "--text", "Ada")).toBe(2);
    await room.type(agent, "ce");
    await room.shows(agent, /Going with: Grace/);
  });

  test("a server that is killed after a key presses none again", async () => {
    await raise("[[run deploy]] [[run deploy]]");
    await room.shows(agent, /Allow\? \[y\/n\]: *\n*$/);
    // A stopped agent shows no effect of the first key, which keeps the answer in the middle.
    process.kill(agent.pid, "SIGSTOP");
    const answering = room.cli(["answer", "@it", "allow"]);
    const { Database } = await import("bun:sqlite");
    using db = new Database(`${room.state}/room.db`, { readonly: true });
    const typists = () => db.query<{ record: string }, []>("SELECT record FROM agents").get().record;
    await until("the ask to be marked", () => JSON.parse(typists()).activity.ledger.at(-1).typist);
    for (const pid of room.servers()) process.kill(pid, "SIGKILL");
    expect((await answering).exitCode).toBe(4);
    process.kill(agent.pid, "SIGCONT");
    expect(await room.cli(["answer", "@it", "allow"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("another answer"),
    });
    expect(await room.screen(agent)).toMatch(/Allow\? \[y\/n\]: ?y? *\n*$/);
    await room.tmux("send-keys", "-t", paneOf(agent), "Escape");
  });

  test("a long command is shown whole and as text, and gets no key while the pane shows something else", async () => {
    await room.reaches("@it", "idle");
    const text = `Bash: echo \x1b]0; rm -rf x\x07 ${"y".repeat(100_000)} end`;
    await room.report(agent, { type: "turn_started" }, { type: "asked", call: "c", ask: { kind: "permission", text } });
    await room.reaches("@it", "waiting");
    expect((await room.json(["asks", "show", "@it"])).detail).toBe(text);
    expect(await room.ok(["asks", "show", "@it"])).toMatch(/echo \\u\{1b\}\]0; rm -rf x\\u\{7\} y{100000} end/);
    const before = await room.screen(agent);
    expect(await exitOf("answer", "@it", "allow")).toBe(2);
    expect(await room.screen(agent)).toBe(before);
  });

  test("the shell behind a suspended agent gets no key", async () => {
    const shell = await room.shell();
    await room.type(shell, "rimz scripted-agent");
    await room.shows(shell, /Esc interrupts/);
    await room.type(shell, "[[run make]]");
    const { ask, pid } = await room.reaches(`tmux:${shell}`, "waiting");
    process.kill(pid, "SIGSTOP");
    await room.shows(shell, /Stopped/);
    expect(await room.cli(["answer", ask.id, "allow"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("suspended"),
    });
  });
});
