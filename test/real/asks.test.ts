import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import type { AskJson } from "../../src/messages/asks/open.ts";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

const options = (...labels: string[]) => labels.map((label) => ({ label, description: `About ${label}` }));
const tool = (name: string, input: unknown) => `[[tool ${name} ${JSON.stringify(input)}]]`;

describe.skipIf(missing("tmux")).each(["claude", "codex"])("answering the real %s", (kind) => {
  let room: RealRoom;
  let agent: RealAgent;
  const isClaude = kind === "claude";
  const made = (file: string) => existsSync(`${room.project}/${file}`);
  const rests = () => agent.where("rest", (card) => /idle|success/.test(card.status));
  const asks = async (count = 1): Promise<AskJson[]> => {
    const look = async () => {
      const open = (await room.json(["asks"])).filter((ask) => !ask.pane_only);
      return open.length === count && open;
    };
    return until(`${count} asks`, look, { every: 60, describe: () => room.describe() });
  };
  const raise = async (prompt: string): Promise<AskJson> => {
    await agent.prompt(prompt);
    return (await asks())[0];
  };
  const answer = async (args: string[], stdin?: string): Promise<string> => {
    const result = await room.cli(["answer", ...args], { stdin });
    if (result.exitCode !== 0) throw new Error(`${result.stderr}${await agent.screen()}`);
    return result.stdout;
  };
  /** What the model was told of its last tool call. */
  const told = async (): Promise<string> => {
    await rests();
    return room.model.results.at(-1);
  };
  const questions = (...list: object[]) =>
    tool(isClaude ? "AskUserQuestion" : "request_user_input", {
      questions: list.map((question, at) => ({
        header: `H${at}`,
        ...(isClaude ? { multiSelect: false } : { id: `q${at}` }),
        ...question,
      })),
    });
  const enterPlanMode = () =>
    until(
      "plan mode",
      async () => /plan mode (on|\()/i.test((await agent.screen()).slice(-400)) || (await agent.press("BTab")),
      { every: 500, describe: () => agent.screen() },
    );

  beforeAll(async () => {
    room = await new RealRoom().open();
    agent = await room.start(kind, "--name", "it");
  });
  afterEach(() => agent.where("rest", (card) => /idle|success/.test(card.status), 8000));
  afterAll(() => room[Symbol.asyncDispose]());

  test("allows a command once, and so is asked again, and denies", async () => {
    const ask = await raise("[[risky touch allowed]]");
    expect(ask).toMatchObject({ kind: "permission", detail: expect.stringContaining("Bash: touch allowed") });
    expect(await answer(["@it", "allow"])).toBe(`answered @it: allow  ${ask.ask_id}\n`);
    await rests();
    expect(made("allowed")).toBe(true);

    await raise("[[risky touch allowed denied]]");
    expect((await room.cli(["answer", ask.ask_id, "allow"])).exitCode).toBe(2);
    await answer(["@it", "deny"]);
    await rests();
    expect(made("denied")).toBe(false);
  });

  test("shows a command that is taller than the pane whole, and allows it with the pointer on a lasting grant", async () => {
    const command = Array.from({ length: 70 }, (_, at) => `touch long${at}`).join("\n");
    await raise(tool(...((isClaude ? ["Bash", { command }] : ["exec", escalated(command)]) as [string, unknown])));
    expect(await room.ok(["asks", "show", "@it"])).toContain(command);
    const isOnGrant = async () => /^ ?[❯›] 2\. /m.test(await agent.screen()) || (await agent.press("Down"));
    await agent.shows(/1\. Yes/);
    await until("the pointer to move", isOnGrant, { every: 500 });
    await answer(["@it", "allow"]);
    await rests();
    expect(made("long69")).toBe(true);
    await raise("[[risky touch long0]]");
    await answer(["@it", "deny"]);
  });

  test("tells the transcript what was chosen in the pane", async () => {
    for (const [option, decision] of [
      [/Yes/, "allow"],
      [/No/, "deny"],
    ] as const) {
      await raise(`[[risky touch by-hand-${decision}]]`);
      await agent.choose(option);
      const told = new RegExp(`  Bash: touch by-hand-${decision}\\n.*● ${decision}`);
      const transcript = () => room.ok(["transcript", "@it"]);
      await until(`${decision} to be told`, async () => told.test(await transcript()), { describe: transcript });
      await rests();
      expect(made(`by-hand-${decision}`)).toBe(decision === "allow");
    }
  });

  test("shows an edit whole, and allows it", async () => {
    const patch = "*** Begin Patch\n*** Add File: .codex/new.txt\n+the content\n*** End Patch";
    const ask = await raise(
      isClaude
        ? tool("Write", { file_path: `${room.project}/new.txt`, content: "the content" })
        : tool("exec", `text(await tools.apply_patch(${JSON.stringify(patch)}))`),
    );
    expect(ask.detail).toContain("the content");
    await answer([ask.ask_id, "1"]);
    await rests();
    expect(made(isClaude ? "new.txt" : ".codex/new.txt")).toBe(true);
  });

  test("types nothing in copy mode, and of two answers at once one wins", async () => {
    await raise("[[risky touch raced]] [[risky touch next]]");
    await room.tmux("copy-mode", "-t", agent.id);
    expect(await room.cli(["answer", "@it", "allow"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("copy mode"),
    });
    await room.tmux("copy-mode", "-q", "-t", agent.id);
    const [{ ask_id }] = await asks();
    const results = await Promise.all([1, 2].map(() => room.cli(["answer", ask_id, "allow"])));
    expect(results.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
    expect((await asks())[0].detail).toContain("touch next");
    await answer(["@it", "deny"]);
    await rests();
    expect([made("raced"), made("next")]).toEqual([true, false]);
  });

  test("answers the asks of two subagents, each only when its own dialog is in front", async () => {
    await agent.prompt(
      "[[agent ((sh ./hold kids)) ((risky touch kid-a))]] [[agent ((sh ./hold kids)) ((risky touch kid-ab))]]",
    );
    await agent.where(
      "have two subagents",
      (card) => card.sub_agents.filter(({ status }) => status !== "done").length === 2,
    );
    room.release("kids");
    const both = await asks(2);
    expect(await room.ok(["asks"])).toContain("(via @it)");
    expect((await room.cli(["answer", "@it", "allow"])).exitCode).toBe(2);
    await agent.shows(/1\. Yes/);
    const file = (ask: AskJson) => /kid-\w+/.exec(ask.detail)[0];
    const shown = (await agent.screen()).match(/kid-\w+/g).at(-1);
    const [front, behind] = file(both[0]) === shown ? both : both.toReversed();
    expect((await room.cli(["answer", behind.ask_id, "allow"])).exitCode).toBe(2);
    await answer([front.ask_id, "allow"]);
    await answer([behind.ask_id, "deny"]);
    await rests();
    expect([made(file(front)), made(file(behind))]).toEqual([true, false]);
  });

  test("picks an option", async () => {
    if (!isClaude) await enterPlanMode();
    await raise("[[ask Which paint?]]");
    await until("its context", async () => (await asks())[0].context?.startsWith("Using"));
    await answer(["@it", "blue"]);
    expect(await told()).toContain("Blue");
  });

  test.each([
    "2 or 3, see a.png and @hold",
    `${"a long answer, ".repeat(100)}the end`,
    "one\ntwo\n!three\nfour\n1. five",
  ])("gives free text, case %#", async (text) => {
    await raise("[[ask Which paint?]]");
    await answer(["@it", "--text", text]);
    expect((await told()).replace(/\\+n/g, "\n")).toContain(text);
  });

  test("answers several questions", async () => {
    await raise(
      questions(
        { question: "First?", options: options("Ant", "Bee") },
        { question: "Second?", options: options("Cat", "Dog") },
        { question: "Third?", options: options("Eel", "Fox") },
      ),
    );
    await answer(["@it", "--json"], '[{"pick":[2]},{"text":"a newt"},{"pick":["eel"]}]');
    const result = await told();
    for (const word of ["Bee", "a newt", "Eel"]) expect(result).toContain(word);
    expect(result).not.toMatch(/Ant|Cat|Dog|Fox/);
  });

  if (isClaude) {
    test("ticks several options, with and without text", async () => {
      const several = questions({ question: "Which?", multiSelect: true, options: options("Ant", "Bee", "Cat") });
      await raise(several);
      await answer(["@it", "1,3"]);
      expect(await told()).toContain("Ant, Cat");
      await raise(several);
      await answer(["@it", "--json"], '[{"pick":[2],"text":"a newt"}]');
      expect(await told()).toContain("Bee, a newt");
    });
  }

  test("denies a plan, and then approves one without loosening anything", async () => {
    await enterPlanMode();
    const plan = (text: string) => (isClaude ? `[[draft ${text}]] [[plan]] [[risky touch built]]` : `[[plan ${text}]]`);
    expect(await raise(plan("Paint it red"))).toMatchObject({
      kind: "plan_approval",
      detail: expect.stringContaining("Paint it red"),
    });
    await answer(["@it", "deny"]);
    await rests();
    const implemented = () => room.model.prompts.filter(({ text }) => text === "Implement the plan.");
    expect(implemented()).toHaveLength(0);

    await raise(plan("Paint it blue"));
    await answer(["@it", isClaude ? "approve" : "implement"]);
    if (isClaude) {
      expect((await asks())[0].detail).toContain("touch built");
      await answer(["@it", "allow"]);
    }
    await until("the work to start", () => (isClaude ? made("built") : implemented().length === 1));
  });

  test("answers in a small pane", async () => {
    await room.tmux("resize-window", "-t", agent.id, "-x", "70", "-y", "18");
    await raise(`[[risky touch ${"narrow ".repeat(10)}small]]`);
    await answer(["@it", "allow"]);
    await rests();
    expect(made("small")).toBe(true);
  });
});

function escalated(cmd: string): string {
  return `text(await tools.exec_command(${JSON.stringify({ cmd, sandbox_permissions: "require_escalated", justification: "May I?" })}))`;
}
