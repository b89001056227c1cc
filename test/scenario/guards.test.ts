import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { spentTempUnits } from "../../src/launch/sweep.ts";
import { roomPaths } from "../../src/room/paths.ts";
import { missing } from "../rig/programs.ts";
import { TestRepository } from "../rig/repository.ts";
import { as, DUO, TeamRoom } from "../rig/team-room.ts";
import { Terminal } from "../rig/terminal.ts";

test("uninstall deletes nothing of a stranger's from an odd RimZ home", async () => {
  await using room = new TestRepository();
  const [shared, theirs] = [
    ["cache/x", "open/x"],
    ["t/basic.t", "web/index.html", "run/x", "logs/x"],
  ];
  for (const file of [...shared, ...theirs]) room.write(`stuff/${file}`, "mine");
  const options = { env: { RIMZ_HOME: `${room.home}/stuff` } };
  const left = () => [...shared, ...theirs].filter((file) => existsSync(`${room.home}/stuff/${file}`));
  const uninstall = () => room.ok(["uninstall", "--all", "--yes", "--keep-binary"], options);
  await uninstall();
  expect(left()).toEqual([...shared, ...theirs]);

  await room.ok(["config", "init"], options);
  await uninstall();
  expect(left()).toEqual(theirs);
});

test("a project config behind a link out of the project is not read", async () => {
  await using room = new TestRepository();
  room.write("private/config.toml", 'token = "DUMMY-SECRET"\n');
  const isRefused = async () => {
    const { stdout, stderr } = await room.cli(["trust"]);
    expect(stdout + stderr).toContain("a link leads out of the project");
    expect(stdout + stderr).not.toContain("DUMMY-SECRET");
  };
  symlinkSync("../private", `${room.project}/.rimz`);
  await isRefused();
  rmSync(`${room.project}/.rimz`);
  mkdirSync(`${room.project}/.rimz`);
  symlinkSync("../../private/config.toml", `${room.project}/.rimz/config.toml`);
  await isRefused();
});

test("no backup of the settings replaces another", async () => {
  await using room = new TestRepository();
  for (const text of ["# first\n", "# second\n"]) {
    room.write(".rimz/config.toml", text);
    await room.ok(["config", "init", "--force"]);
  }
  expect([room.read(".rimz/config.toml.bak"), room.read(".rimz/config.toml.bak2")]).toEqual([
    "# first\n",
    "# second\n",
  ]);
});

test("a temp unit stays while any agent of its name needs it", async () => {
  await using room = new TestRepository();
  using db = new Database(":memory:");
  db.run(`CREATE TABLE agents (id, pet_name, ended_at, record);
    INSERT INTO agents VALUES ('a', 'fox', NULL, '{}'), ('b', 'fox', 1, '{}'), ('c', 'owl', 1, '{}'), ('d', 'owl', 1, '{}')`);
  const { temp } = roomPaths(room.home);
  for (const name of ["fox", "owl"]) mkdirSync(`${temp}/${name}`, { recursive: true });
  expect(spentTempUnits(room.home, db)).toEqual([`${temp}/owl`]);
});

describe.skipIf(missing("tmux"))("in a room", () => {
  let room: TeamRoom;
  beforeAll(async () => {
    room = await new TeamRoom().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("an outsider signs as itself, a broken definition stops no flip, and the card has the note", async () => {
    const { name, board } = await room.duo("signed");
    const outsider = await room.launch("scripted", "--name", "lead");
    room.write(".rimz/agents.toml", `${DUO}\n[profiles.other\n`);
    await room.ok(["teams", "flip", name, "Build", "see the plan"], as(outsider));
    await room.ok(["teams", "record", name, "Decisions", "skip it"], as(outsider));
    room.write(".rimz/agents.toml", DUO);
    const signers = [...room.read(board).matchAll(/ (@\S+): /g)].map(([, signer]) => signer);
    expect(signers).toEqual([signers[0], signers[0]]);
    expect(signers[0]).not.toMatch(/^@(user|lead)$/);
    expect((await room.agent(signers[0])).id).toBe(outsider.id);
    await room.agentWhere(
      "@coder#signed",
      "show its stage",
      ({ description }) => description === "Build: see the plan",
    );
    await room.ok(["agents", "stop", outsider.id]);
  });

  test.each([[["Done"]], [["Plan", "Done"]]])(
    "an earlier cohort's Done counts for nothing before %p",
    async (stages) => {
      const lane = `again${stages.length}`;
      const { name, path } = await room.duo(lane);
      room.write(`${path}/unfinished`, "");
      await room.ok(["teams", "flip", name, "Done", "first task"]);
      await room.ok(["teams", "stop", name]);
      await room.duo(lane, { prompt: "second task", flags: ["--fresh"] });
      for (const stage of stages) {
        expect((await room.cli(["teams", "wait", name, "--timeout", "1s"])).exitCode).toBe(124);
        await room.ok(["teams", "flip", name, stage, "second task"]);
      }
      await room.ok(["teams", "wait", name, "--timeout", "10s"]);
    },
  );

  test("no role or name is an address or a sender", async () => {
    for (const words of [["scripted:user"], ...["RimZ", "all", "me"].map((name) => ["scripted", "--name", name])])
      expect((await room.cli(["agents", ...words, "--bg"])).stderr).toContain("already means something else");
  });
});

test.skipIf(missing("tmux"))("a pull request that changes an agent's settings needs a person's yes", async () => {
  await using room = await new TestRepository().open();
  await room.sh(`save .mcp.json {}; git init -q --bare ~/origin.git; git remote add origin ~/origin.git
    git checkout -q --detach; save code 1; git push -q origin main HEAD:refs/pull/1/head
    save .claude/settings.json {}; save lib/.codex/config.toml ''; git push -q origin HEAD:refs/pull/2/head
    git checkout -q main; save .claude/settings.json '{ }'`);
  const agent = await room.launch("scripted", "--from-pr", "1");
  const launch = ["agents", "scripted", "--bg", "--from-pr", "2"];
  const refusal = "changes .claude/settings.json, lib/.codex/config.toml, by";
  expect(await room.refusal(...launch)).toContain(refusal);
  expect(await room.refusal("agents", "scripted", "hi", "-p", "-w", "pr-2")).toContain(refusal);
  expect(readdirSync(room.pathOf("pr-2"))).toContain(".claude");

  const byAgent = new Terminal(room, ["env", `RIMZ_AGENT_ID=${agent.id}`, room.rimz, ...launch]);
  expect(await byAgent.process.exited).toBe(1);
  for (const [answer, exitCode] of [
    ["", 1],
    ["y", 0],
  ] as const) {
    expect(await room.agents()).toHaveLength(1);
    const terminal = new Terminal(room, [room.rimz, ...launch]);
    await terminal.shows(/Launch in /);
    terminal.type(`${answer}\r`);
    expect(await terminal.process.exited).toBe(exitCode);
  }
  expect(await room.agents()).toHaveLength(2);
});
