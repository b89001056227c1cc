import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, linkSync, lstatSync, rmSync, statSync, symlinkSync } from "node:fs";
import { ifPresent } from "../../src/os/files.ts";
import { missing } from "../rig/programs.ts";
import { as, TeamRoom } from "../rig/team-room.ts";
import { until } from "../rig/wait.ts";

const STAMP = /\d{4}-\d\d-\d\dT[\d:]{8}[+-]\d\d:\d\d/g;

test("without a room, teams are listed and a board can be begun", async () => {
  await using room = new TeamRoom();
  expect(await room.ok(["teams", "ls"])).toBe("0 cohorts\n\nno live cohort: duo, forge, peer, spot\n");
  expect(await room.ok(["teams", "show", "duo"])).toMatch(
    /source: ~\/.rimz\/agents.toml\n.*@lead +scripted +- +<- leader/s,
  );
  await Promise.all([1, 2, 3, 4].map((n) => room.ok(["teams", "record", "goal", `-${n}`])));
  expect(room.read("project/blackboard.md").match(/@user: -\d/g)).toHaveLength(4);

  const lines = [
    [],
    [""],
    ["--json"],
    ["duo", "--json"],
    ["duo", "stop"],
    ["nothing"],
    ["-w", "x"],
    ["launch", "nothing"],
  ];
  const results = await Promise.all(lines.map((words) => room.cli(["teams", ...words])));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([2, 2, 2, 2, 2, 2, 2, 1]);
  expect(results[0].stderr).toMatch(/^[^\n]*rimz teams list.*See:.*Drive:.*Start:.*Define:/s);
  expect(results[3].stderr).toContain("rimz teams show duo --json");
  expect(results[4].stderr).toContain("rimz teams stop duo");
});

describe.skipIf(missing("tmux"))("a team", () => {
  let room: TeamRoom;
  beforeAll(async () => {
    room = await new TeamRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());
  const flip = (...words: string[]) => room.ok(["teams", "flip", ...words]);
  const killServer = () => {
    // One that lost the race for the lock may be gone already.
    for (const pid of room.servers()) ifPresent(() => process.kill(pid, "SIGKILL"));
  };

  test("hands its work from stage to stage, and a waiter gets the result", async () => {
    const { lead, coder, path, board, name } = await room.duo("story");
    const waiting = room.cli(["teams", "wait", "duo"]);
    expect(await room.ok(["teams", "record", "GOAL", "--stdin"], { ...as(lead), stdin: "a\r\n\r\n## b\n" })).toBe(
      "recorded Goal @lead\n",
    );
    expect(await room.ok(["teams", "flip", "Plan", "--begun"], as(lead))).toBe(
      "Opened Plan by @lead  (duo#story · story)\n  [Plan] → Build → Check → Done\n  owner    you, carry on\n",
    );

    room.write(`${path}/plan-notes.md`, "one\ntwo\n");
    room.write(`${path}/left/over.txt`, "");
    const refused = await room.cli(["teams", "flip", "Build", "early"], as(lead));
    expect(refused).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/committed:\n {2}left\/over.txt\n {2}commit/),
    });
    rmSync(`${path}/left`, { recursive: true });
    expect(await room.ok(["teams", "flip", "Build", "[[ask Tabs?]]\nplanned"], as(lead))).toContain("@coder, sent now");
    await room.reaches(coder.id, "waiting");

    expect(await room.ok(["teams", "list"])).toMatch(
      /^1 cohort · 1 needs you\n\nneeds you\n {2}duo#story @coder +\? waiting +\d+s +Tabs\?\n.*duo +#story +Build \(@coder\) for \d+s +blocked/s,
    );
    expect(await room.ok(["teams", "show", name])).toMatch(
      /^duo#story · blocked.*pipeline: Plan → \[Build\].*@lead +idle.*@coder +waiting.*plan-notes.md +2 lines/s,
    );
    expect(await room.agent(lead.id)).toMatchObject({ team: "duo", stage: { name: "Build", owner_live: true } });
    expect(await room.ok(["agents", "list"])).toContain("⑂ story · duo at Build\n");
    await room.sidebarShows(/⑂ story.*\n.*● ◉ Build \d+s ○/);
    await room.ok(["teams", "focus", "duo"]);
    await room.focusIsOn(coder);
    expect(await flip(name, "Build", "[[say again]]")).toContain("@coder, woken at its next turn boundary");
    await room.ok(["answer", coder.id, "--text", "yes"]);
    await room.shows(coder, /● again/);

    await room.ok(["teams", "record", "Result", "shipped"], { cwd: path });
    await room.ok(["teams", "flip", "Done", "over"], as(coder));
    const { exitCode, stdout, stderr } = await waiting;
    expect([exitCode, stdout.replace(STAMP, "T")]).toEqual([0, "- T @user: shipped\n"]);
    expect(stderr).toContain("duo#story: @coder needs you: rimz teams focus duo#story\n");
    expect(room.read(board).replace(STAMP, "T")).toBe(
      "# Blackboard\n\nStage: Done\n\n## Goal\n- T @lead: a\n\n  ## b\n\n## Decisions\n\n## Progress\n" +
        "- T @lead: opened Plan — --begun\n- T @lead: Plan -> Build — [[ask Tabs?]] planned\n" +
        "- T @user: Build -> Build — [[say again]]\n- T @coder: Build -> Done — over\n\n## Result\n- T @user: shipped\n",
    );
    expect(room.signals(name).at(-1)).toEqual({
      ...{ team: "duo", instance: name, from: "Build", to: "Done", by: "coder", note: "over", board },
      at: expect.any(String),
    });
    expect([room.notices(lead).length, room.notices(coder).length]).toEqual([0, 2]);
    expect(await room.ok(["transcript", "#story"])).toMatch(
      /@lead .*\n {2}⇢ Plan {2}--begun\n.*⇢ Build → Done {2}over/s,
    );
    await room.ok(["teams", "stop", name]);
  });

  test("refuses what it cannot mean, and leaves the board alone", async () => {
    const { path, board, name } = await room.duo("one");
    const other = await room.duo("two");
    const cases: [string[], number, string, object?][] = [
      [["flip", name, "plan", "n"], 1, "Plan, Build, Check, Done"],
      [["flip", name, "Plan", " "], 1, "blank"],
      [["flip", name, "Plan"], 2, "a stage and a note"],
      [["flip", name, "Plan", "n", "--team", "duo"], 2, "leave --team out"],
      [["flip", "Plan", "n"], 1, "no team is live in"],
      [["flip", "Plan", "n", "--team", "spot"], 1, "named spot", { cwd: path }],
      [["flip", name, "Plan", "n"], 1, "another cohort", as(other.lead)],
      [["record", name, "Goal", "n"], 1, "another cohort", as(other.lead)],
      [["record", name, "Progress", "n"], 1, "teams flip"],
      [["record", name, "Goal"], 2, "exactly one"],
      [["record", name, "Goal", "--stdin"], 1, "over 64 KiB", { stdin: "x".repeat(70_000) }],
      [["stop", "duo"], 1, "duo#one, duo#two"],
      [["stop", name, "-w", "one"], 2, "leave -w out"],
      [["focus", "spot"], 1, "rimz teams resume spot"],
      [["show", "duo#three"], 1, "live: duo#one, duo#two"],
      [["show", "trio"], 1, "there is no team trio"],
    ];
    for (const [words, exitCode, text, options] of cases)
      expect(await room.cli(["teams", ...words], options)).toMatchObject({
        exitCode,
        stderr: expect.stringContaining(text),
      });
    expect(existsSync(board)).toBe(false);
    expect(await room.json(["teams", "show", "#three"])).toEqual([]);

    const late = await room.cli(["teams", "wait", name, other.name, "--timeout", "1s", "--json"]);
    expect([late.exitCode, JSON.parse(late.stdout)[name]]).toEqual([
      124,
      { status: "timed_out", exit: 124, stage: null, board, result: null },
    ]);
    await flip(other.name, "Done", "n");
    expect(await room.ok(["teams", "wait", name, other.name, "--any"])).toBe("--- duo#two ---\n");
    await Promise.all([name, other.name].map((each) => room.ok(["teams", "stop", each])));
  });

  test("follows edits by hand, and keeps them with their line ends", async () => {
    const { board, name, lead } = await room.duo("hand");
    room.write(board, "\uFEFF# Mine\r\nStage: Build (@coder)\r\n## Result\r\nby hand\r\n", 0o640);
    await room.sidebarShows(/◉ Build ○/);
    await flip(name, "Check", "[[say ok]]");
    expect(room.read(board).replace(STAMP, "T")).toBe(
      "\uFEFF# Mine\r\nStage: Check (@lead)\r\n## Progress\r\n- T @user: Build -> Check — [[say ok]]\r\n\r\n## Result\r\nby hand\r\n",
    );
    expect(statSync(board).mode & 0o777).toBe(0o640);

    await room.ok(["agents", "stop", lead.id, "--when-idle", "1s"]);
    const held = await room.cli(["teams", "wait", name, "--timeout", "3s"]);
    expect([held.exitCode, (await room.agent(lead.id)).status]).toEqual([124, "success"]);
    const waiting = room.ok(["teams", "wait", name]);
    room.write(board, room.read(board).replace("Check (@lead)", "Done"));
    expect(await waiting).toBe("by hand\n");
    await room.reaches(lead.id, "ended");
    await room.ok(["teams", "stop", name]);
  });

  test("goes through no link, and waits at no pipe", async () => {
    const { board, name, path } = await room.duo("links");
    const secret = "Stage: Done\n## Result\nsecret\n";
    const outside = room.write("outside.md", secret);
    const makers = [
      () => symlinkSync(outside, board),
      () => linkSync(outside, board),
      () => Bun.spawnSync(["mkfifo", board]),
    ];
    for (const make of makers) {
      make();
      for (const words of [
        ["flip", name, "Plan", "n"],
        ["record", name, "Goal", "n"],
      ])
        expect(await room.cli(["teams", ...words])).toMatchObject({
          exitCode: 1,
          stderr: expect.stringContaining("plain file"),
        });
      expect((await room.json(["teams", "show", name])).instances[0]).toMatchObject({ stage: null, memory: [] });
      rmSync(board);
    }
    symlinkSync(outside, `${path}/.blackboard.md.rimz`);
    await room.ok(["teams", "record", name, "Goal", "n"]);
    expect([room.read(outside), lstatSync(board).isFile()]).toEqual([secret, true]);
    await room.ok(["teams", "stop", name]);
  });

  test("loses and repeats nothing of twenty writers, while its server is killed", async () => {
    const { board, name, coder } = await room.duo("crowd");
    const numbers = Array.from({ length: 10 }, (_, n) => `n${n}.`);
    const writers = Promise.all([
      ...numbers.map((note) => flip(name, "Build", `${note} [[say ok]]`)),
      ...numbers.map((text) => room.ok(["teams", "record", name, "Decisions", text])),
    ]);
    for (const lines of [1, 6, 12]) {
      await until("lines", () => existsSync(board) && room.read(board).split("\n- ").length > lines, { every: 1 });
      killServer();
    }
    await writers;
    const found = (text: string) => text.match(/n\d\./g).sort();
    expect(found(room.read(board))).toEqual([...numbers, ...numbers].sort());
    expect(
      found(
        room
          .signals(name)
          .map(({ note }) => note)
          .join(),
      ),
    ).toEqual(numbers);
    expect(found(room.notices(coder).join())).toEqual(numbers);
    await room.ok(["teams", "stop", name]);
  });

  test.each(["before", "after"])("finishes a flip whose server died %s writing the board", async (when) => {
    const { board, name, coder } = await room.duo(when);
    await room.ok(["teams", "record", name, "Goal", "g"]);
    const before = room.read(board);
    // The step after the write fails while this trigger stands, which leaves the rows as a kill there would.
    using db = new Database(`${room.state}/room.db`);
    db.run("PRAGMA busy_timeout = 5000");
    db.run("CREATE TRIGGER halt BEFORE INSERT ON signals BEGIN SELECT raise(ABORT, 'halted'); END");
    await room.cli(["teams", "flip", name, "Build", "once"]);
    if (when === "before") room.write(board, before);
    db.run("DROP TRIGGER halt");
    killServer();
    await room.ok(["teams", "list"]);
    expect([room.read(board).match(/once/g), room.signals(name), room.notices(coder)].map((all) => all.length)).toEqual(
      [1, 1, 1],
    );
    await room.ok(["teams", "stop", name]);
  });
});
