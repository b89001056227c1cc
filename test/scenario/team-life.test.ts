import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { missing } from "../rig/programs.ts";
import { as, TeamRoom } from "../rig/team-room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("a team", () => {
  let room: TeamRoom;
  beforeAll(async () => {
    room = await new TeamRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());
  const flip = (...words: string[]) => room.ok(["teams", "flip", ...words]);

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
