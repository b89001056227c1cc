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

  test("that is stopped holds its checkout until a flip to Done", async () => {
    const { name, coder, path } = await room.duo("held");
    await flip(name, "Build", "[[say ok]]");
    await room.ok(["agents", "stop", coder.id]);
    expect(await room.ok(["teams", "list"])).toMatch(/duo#held @coder +! not live.*Build \(@coder, not live\)/s);
    const argv = [room.rimz, "teams", "wait", name];
    await using waiter = Bun.spawn(argv, { cwd: room.project, env: room.env, stderr: "pipe" });
    const said = waiter.stderr.getReader();
    expect(String(Buffer.from((await said.read()).value))).toBe("duo#held: Build · @coder not live · idle\n");
    expect(await room.ok(["teams", "stop", "duo", "-w", "held"])).toMatch(
      /^stopped duo#held \(1 member\)\n {2}stopped @lead\n.*at Build.*rimz teams resume duo#held.*flip duo#held Done/s,
    );
    expect(await waiter.exited).toBe(1);
    expect(String(Buffer.from((await said.read()).value))).toBe(
      "rimz: duo#held: cohort ended before Done (stage: Build)\n",
    );

    expect(await room.ok(["teams", "list"])).toMatch(
      /duo#held is stopped at Build.*\n.*resume 'duo#held'.*flip 'duo#held'/,
    );
    for (const [words, said] of [
      [["teams", "wait", name], "ended before Done (stage: Build)"],
      [["teams", "show", name], "still holds its checkout"],
      [["teams", "flip", "duo", "Build", "go"], "duo#LANE"],
      [["agents", "fix the bug", "scripted"], "rimz agents scripted 'fix the bug'"],
      [["agents", "lst"], "did you mean list?"],
      [["agents", "scripted", "-w", "fix the bug"], "-w took"],
      [["answer", "allow", "@lead"], "rimz answer @lead allow"],
      [["transcript", "staging"], "--search staging"],
      [["message", "@lead", "--wait", "5m", "hi"], "--wait=5m"],
    ] as [string[], string][])
      expect((await room.cli(words)).stderr).toContain(said);
    expect((await room.cli(["teams", "peer", "-w", "held", "--bg"])).exitCode).toBe(1);
    expect(await room.ok(["teams", "flip", "Check", "n"], { cwd: path })).toContain("@lead, not live; woken on resume");
    await room.ok(["teams", "duo", "-w", "held", "--fresh", "--bg"]);
    const lead = await room.reaches("@lead#held", "success");
    expect(room.notices(lead)).toEqual([expect.stringMatching(/^The team resumed at stage Check, which is yours/)]);
    expect(room.signals(name).at(-1)).toMatchObject({ from: "Check", to: "Check", by: "rimz", owner: "lead" });
    await room.ok(["teams", "stop", name]);
    expect(await flip(name, "Done", "n")).toContain("no live members; checkout released");
    expect((await room.cli(["teams", "flip", name, "Plan", "n"])).exitCode).toBe(1);

    await room.ok(["teams", "record", "Result", "first task"], { cwd: path });
    expect(await room.ok(["teams", "wait", name])).toContain("first task");
    await room.ok(["teams", "duo", "-w", "held", "--fresh", "--bg"]);
    await room.ok(["teams", "record", name, "Result", "second task"]);
    await flip(name, "Done", "n");
    expect((await room.ok(["teams", "wait", name])).trim()).toMatch(/^- .*second task$/);
    await room.ok(["teams", "stop", name]);
  });

  test("is restarted under a waiter and a launcher, and resumed, and each time wakes the owner once", async () => {
    const boss = await room.launch("scripted");
    const { name, lead, coder } = await room.duo("again", { prompt: "[[say begun]]", by: boss });
    await flip(name, "Build", "[[say ok]]");
    await Promise.all([lead, coder].map(({ id }) => room.reaches(id, "success")));
    const waiting = room.cli(["teams", "wait", name]);
    expect(await room.ok(["teams", "restart", name])).toBe(
      "restarted duo#again (2 members)\n  restarted @lead\n  restarted @coder\n",
    );
    const heir = await room.agent("@coder#again");
    await room.shows(heir, /The team resumed at stage Build/);
    expect([heir.id === coder.id, room.notices(heir).length]).toEqual([false, 1]);
    await flip(name, "Done", "n");
    expect((await waiting).exitCode).toBe(0);
    expect(room.notices(boss, "TEAM_REPORT")).toEqual([expect.stringMatching(/reached Done.*response: /s)]);

    await room.ok(["teams", "stop", name]);
    await room.ok(["teams", "resume", name, "--bg"]);
    await flip(name, "Check", "[[say ok]]");
    await room.ok(["teams", "stop", name]);
    await room.ok(["teams", "resume", name, "--bg"]);
    const rewakes = room.signals(name).filter(({ by }) => by === "rimz");
    expect(rewakes.map(({ owner }) => owner)).toEqual(["coder", "lead"]);
    await room.ok(["teams", "stop", name]);
  });

  test("compacts a member that hands off with a full context", async () => {
    const { lead, name } = await room.duo("full", { prompt: "[[tokens 60000]] [[ask Go?]]" });
    await room.reaches(lead.id, "waiting");
    const own = (stage: string) => room.ok(["teams", "flip", stage, "[[say ok]]"], as(lead));
    expect([await own("Plan"), await own("Done"), await own("Check")].join()).not.toContain("compact");
    expect(await own("Build")).toContain("compact  queued for you: 60k tokens, over 50k");
    await room.ok(["answer", lead.id, "--text", "yes"]);
    await room.agentWhere(lead.id, "compact", ({ context }) => context.compactions === 1);
    await room.ok(["teams", "stop", name]);
  });

  test("reports to the agent that launched it", async () => {
    const boss = await room.launch("scripted", "--name", "boss");
    const reports = () => room.notices(boss, "TEAM_REPORT");
    const { lead, coder, name, board } = await room.duo("errand", {
      prompt: "Tidy up\n[[ask Go?]] [[say All tidy]]",
      by: boss,
    });
    await room.reaches(lead.id, "waiting");
    expect(await room.ok(["teams", "flip", "Done", "n"], as(lead))).toContain("report   TEAM_REPORT to @boss");
    await room.ok(["answer", lead.id, "--text", "yes"]);
    await room.shows(boss, /Team duo#errand reached Done/);
    const [, file] = /- @lead: completed in \d+s, task: "Tidy up", response: (\S+) \(/.exec(reports()[0]);
    expect([room.read(file), reports()[0].split("\n").at(-1)]).toEqual(["All tidy\n", `Memory: ${board}`]);

    expect(await flip(name, "Build", "[[say ok]]")).toContain("TEAM_REPORT again at the next Done");
    for (const { pid } of [lead, coder]) process.kill(pid, "SIGKILL");
    await until("the second report", () => reports()[1]);
    expect(reports()[1]).toStartWith("Team duo#errand ended before Done (stage: Build)");

    const detached = await room.duo("detached", { prompt: "[[say ok]]", by: boss, flags: ["--detach"] });
    expect(await flip(detached.name, "Done", "n")).toContain("none: the team was launched detached");
    const stopped = await room.duo("stopped", { prompt: "[[say ok]]", by: boss });
    await room.ok(["teams", "stop", stopped.name]);
    expect([reports().length, room.notices(boss, "AGENT_REPORT").length]).toEqual([2, 0]);
  });

  test("whose stage has stalled marks its owner, and outlives its definition", async () => {
    const { name, coder } = await room.duo("stalled");
    await flip(name, "Build", "[[say ok]]");
    await room.ok(["config", "set", "agents.attention.stalled_after_secs", "1"]);
    expect((await room.reaches(coder.id, "failed")).reason).toStartWith("stage Build: nothing running");

    room.write(".rimz/agents.toml", room.read(".rimz/agents.toml").replace('leader = "lead"', 'leader = "nobody"'));
    expect(await room.ok(["teams", "list"])).toMatch(/PR\nduo +- +- +broken: .*agents.toml:\d+/);
    room.write(".rimz/agents.toml", "");
    await flip(name, "Done", "n");
    expect(await room.ok(["teams", "list"])).toMatch(/#stalled +Done for \d+s +idle \d+s · not defined/);
  });
});
