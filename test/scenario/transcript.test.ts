import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { CardJson } from "../../src/cards/json.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("rimz transcript", () => {
  let room: TestRoom;
  let coder: CardJson;
  const read = async (...args: string[]) =>
    (await room.ok(["transcript", ...args])).replace(/ {2}[\d -]*\d\d:\d\d/g, "");
  const texts = async (...args: string[]) => (await room.json(["transcript", ...args])).entries.map(({ text }) => text);
  const turn = (prompt: string, reply: string) => [
    { type: "turn_started", prompt },
    { type: "turn_ended", reply },
  ];

  beforeAll(async () => {
    room = await new TestRoom().open();
    coder = await room.launch("scripted", "--name", "coder");
    await room.launch("scripted", "--name", "writer", "--channel", "docs");
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("is empty at first, and refuses what it cannot mean", async () => {
    expect(await room.cli(["transcript"])).toMatchObject({ exitCode: 0, stdout: "" });
    const lines = [["@nobody"], ["#nowhere"], ["run_1"], ["-n", "x"], ["-f", "--all"], ["--search", " "]];
    const results = await Promise.all(lines.map((args) => room.cli(["transcript", ...args])));
    expect(results.map(({ exitCode }) => exitCode)).toEqual([1, 1, 1, 2, 2, 2]);
    expect(results[0].stderr).toContain("@coder");
  });

  test("threads replies under their messages, by lane and by agent", async () => {
    await room.ok(["message", "@coder", "--wait", "[[say Café ready]]"]);
    await room.ok(["message", "@writer#docs", "--wait", "[[say written]]"], { env: { RIMZ_AGENT_ID: coder.id } });
    const exchange = "@coder → @writer\n  [[say written]]\n│ @writer → @coder\n│   written\n";
    expect(await read()).toBe(`user → @coder\n  [[say Café ready]]\n│ @coder → user\n│   Café ready\n\n${exchange}`);
    for (const args of [["#docs"], ["-w", "docs"], ["@writer", "-w", "docs"], ["@all", "-n", "2"]])
      expect(await read(...args)).toBe(exchange);
    const { focus, entries } = await room.json(["transcript", coder.session_id]);
    expect(focus).toBe("@coder");
    expect(entries[0]).toMatchObject({ from: "user", origin: "human", to: "@coder", delivered_at: expect.any(String) });
    expect(entries[1]).toMatchObject({ origin: "agent", reply_to: entries[0].message_id });
  });

  test("searches every lane, and shows the part that matches", async () => {
    expect(await read("--search", "CAFE", "-n", "1")).toBe("@coder → user  #main\n  Café ready\n");
    expect(await texts("--search", "[[say")).toEqual(["[[say Café ready]]", "[[say written]]"]);
    expect(await texts("#docs", "--search", "cafe")).toEqual([]);
  });

  test("follows across a kill of the server, with nothing lost or repeated", async () => {
    const argv = [room.rimz, "transcript", "@coder", "-f", "--json", "-n", "1"];
    await using follower = Bun.spawn(argv, { cwd: room.project, env: room.env });
    let output = "";
    const reading = (async () => {
      for await (const chunk of follower.stdout) output += Buffer.from(chunk);
    })();
    const seen = (text: string) => until(text, () => output.includes(`"${text}"`), { describe: () => output });
    await seen("written");
    await room.report(coder, ...turn("one", "two"));
    await seen("two");
    for (const pid of room.servers()) process.kill(pid, "SIGKILL");
    await room.report(coder, ...turn("three", "four"));
    await seen("four");
    follower.kill();
    await reading;
    expect(
      output
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).text),
    ).toEqual(["written", "one", "two", "three", "four"]);
  });

  test("gives a long history whole, a megabyte in one entry too, and lets no escape reach the terminal", async () => {
    const before = (await texts("@coder")).length;
    const long = `${"word ".repeat(200_000)}needle`;
    await room.report(coder, ...turn(long, "\x1b]0;title\x07red\u202e"));
    expect(await read("@coder", "-n", "1")).toBe("@coder → user\n  red\n");
    await room.report(coder, ...Array.from({ length: 60 }, (_, at) => turn(`ask ${at}`, `reply ${at}`)).flat());
    const all = await texts("@coder");
    expect(all).toHaveLength(before + 122);
    expect(all[before] === long).toBe(true);
    expect(await texts("@coder", "-n", "70")).toEqual(all.slice(-70));
    expect((await read("@coder")).match(/→/g)).toHaveLength(20);
    expect(await texts("--search", "reply")).toHaveLength(60);
    expect(await read("--search", "needle")).toMatch(/^user → @coder {2}#main\n {2}….{50,70}needle\n$/);
  });

  test("finds a run by its id, and gives its prompt to the agent that launched it", async () => {
    const launch = ["agents", "scripted", "[[say ran]]", "-p", "--name", "job", "--output-format", "json"];
    const { run_id } = JSON.parse(await room.ok(launch, { env: { RIMZ_AGENT_ID: coder.id } }));
    expect(await read(run_id)).toBe("@coder → @job\n  [[say ran]]\n│ @job → @coder\n│   ran\n");
  });

  test("shows an ask with what was answered", async () => {
    await room.type(coder, "[[ask Which port?]]");
    await room.reaches("@coder", "waiting");
    await room.type(coder, "8080");
    await room.reaches("@coder", "success");
    expect(await read("@coder", "-n", "4")).toContain("│ @coder asks\n│   Which port?\n│   ● 8080\n");
  });

  test("outlives an agent, and archives what is older than the agents that came after", async () => {
    await room.ok(["agents", "stop", "@writer#docs"]);
    expect(await read("@writer")).toContain("@writer → @coder");
    await room.launch("scripted", "--name", "editor", "--channel", "docs");
    expect(await room.json(["transcript", "#docs"])).toEqual({ channel: "docs", entries: [], archived_count: 2 });
    expect((await room.cli(["transcript", "#docs"])).stderr).toContain("2 archived entries");
    expect(await texts("#docs", "--all")).toHaveLength(2);
    expect(await texts("#docs", "--search", "written")).toHaveLength(2);
  });
});
