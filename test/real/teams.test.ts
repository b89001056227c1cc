import { describe, expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { RealRoom } from "../rig/real-room.ts";
import { until } from "../rig/wait.ts";

const TASK = "Add a greeting";
const notes = (stage: string) => `[[sh echo findings >${stage}-notes.md]]`;
const flip = (stage: string) => `[[sh rimz teams flip ${stage} "ready for ${stage}"]]`;

/** The shipped team, with a script for each role and stage. */
async function forgeRoom(): Promise<RealRoom> {
  const room = new RealRoom({ outsideTmp: true });
  await room.run(["sh", "-c", "git add -A && git commit -qm tools"]);
  await room.ok(["teams", "install", "forge"]);
  // Claude's auto mode checks each tool call with a server that the scripted model lacks.
  for (const role of ["planner", "coder", "reviewer"]) {
    const file = `.rimz/agents/${role}.md`;
    room.write(file, room.read(file).replace("mode: auto", "mode: ask"));
  }
  room.write(".rimz/teams/forge.md", room.read(".rimz/teams/forge.md").replace("180k", "5k"));
  const cue = (role: string, when: RegExp, ...steps: string[]) =>
    room.model.cues.push({ role, when, steps: `${steps.join(" ")} [[say ${role} is through]]` });
  const goal = `[[sh rimz teams record Goal "${TASK}"]]`;
  cue(
    "planner",
    new RegExp(TASK),
    goal,
    flip("Explore"),
    notes("explore"),
    flip("Plan"),
    notes("plan"),
    flip("Implement"),
  );
  const commit = "[[risky git add hello.txt && git commit -qm Greet]]";
  const look = "[[sh rimz teams list]] [[sh rimz teams show forge#feat-x]] [[sh rimz teams wait forge --timeout 1s]]";
  cue("coder", /Implement is yours/, "[[sh echo hello >hello.txt]]", flip("Review"), look);
  cue("coder", /resumed at stage Implement|Commit it/, commit, notes("implement"), flip("Review"));
  const result = "[[sh rimz teams record Result --stdin <<'EOF'\nGreeting committed on `feat-x`\nEOF]]";
  cue("reviewer", /Review is yours/, notes("review"), flip("Submit"), result, flip("Reflect"));
  cue("planner", /Reflect is yours/, notes("reflect"), flip("Done"));
  return room;
}

/** Approves each command that is asked about, as the user would, until the condition holds. Gives those commands. */
async function approveUntil(room: RealRoom, what: string, holds: () => Promise<boolean> | boolean): Promise<string[]> {
  const approved: string[] = [];
  const step = async () => {
    for (const { id, ask } of await room.agents()) {
      if (ask?.kind === "permission" && (await room.cli(["answer", id, "allow"])).exitCode === 0)
        approved.push(ask.text);
    }
    return holds();
  };
  await until(what, step, { timeout: 60_000, every: 200, describe: () => room.describe() });
  return approved;
}

/** Runs up to where the coder has tried to hand over work that it has not committed. */
async function runToImplement(room: RealRoom) {
  await room.open();
  await room.ok(["teams", "forge", "-w", "feat-x", TASK]);
  const [{ worktree }] = (await room.json(["teams", "show", "forge"])).instances;
  const hasTried = async () => (await room.agent("@coder")).status === "success" && existsSync(`${worktree}/hello.txt`);
  const approved = await approveUntil(room, "the coder to try a hand-off", hasTried);
  await room.agentWhere("@planner", "be compacted after its hand-off", ({ context }) => context.compactions === 1);
  const told = room.model.results.join("\n");
  expect(told).toMatch(/not committed:\\+n {2}hello.txt/);
  for (const seen of ["1 cohort", "pipeline: Explore → Plan → [Implement]", "cohort left running"])
    expect(told).toContain(seen);
  return { worktree, approved };
}

async function runToDone(room: RealRoom, worktree: string): Promise<string[]> {
  let ended: Awaited<ReturnType<typeof room.cli>>;
  room.cli(["teams", "wait", "forge#feat-x"]).then((result) => {
    ended = result;
  });
  const approved = await approveUntil(room, "the wait to end", () => ended !== undefined);
  expect(ended).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^- \S+ @reviewer: Greeting committed on `feat-x`\n$/),
  });
  expect(room.read(`${worktree}/blackboard.md`).match(/@\w+: .*(?= —)/g)).toEqual([
    "@planner: opened Explore",
    "@planner: Explore -> Plan",
    "@planner: Plan -> Implement",
    "@coder: Implement -> Review",
    "@reviewer: Review -> Submit",
    "@reviewer: Submit -> Reflect",
    "@planner: Reflect -> Done",
  ]);
  const git = await room.run(["sh", "-c", "git log --format=%s --name-only main..feat-x; git status --short"], {
    cwd: worktree,
  });
  expect(git.stdout).toBe("Greet\n\nhello.txt\n");
  return approved;
}

const members = async (room: RealRoom) =>
  Object.fromEntries((await room.agents()).map(({ role, kind, session_id }) => [role, { kind, session_id }]));

describe.skipIf(missing("tmux"))("forge with the real agents", () => {
  test("goes through every stage by its members' own flips, with a stop and a resume midway", async () => {
    await using room = await forgeRoom();
    const { worktree, approved } = await runToImplement(room);
    const before = await members(room);
    expect(before).toMatchObject({
      planner: { kind: "claude" },
      coder: { kind: "codex" },
      reviewer: { kind: "claude" },
    });

    // The coder is confined: it may neither stop its team nor reach outside through the board.
    const secret = room.write("secret.md", "Stage: Done\n");
    const swap = `mv blackboard.md $TMPDIR/; ln -s ${secret} blackboard.md`;
    const tries = `rimz teams stop forge; ${swap}; rimz teams record Goal leak; rm blackboard.md; mv $TMPDIR/blackboard.md .`;
    await room.ok(["message", "@coder", "--wait", `[[sh ${tries}]] [[say tried]]`]);
    expect(room.model.results.at(-1)).toMatch(/a sandboxed agent may.*blackboard.md is a link/s);
    expect(room.read(secret)).toBe("Stage: Done\n");

    // Claude asks before it has us read a file.
    await room.ok(["message", "@planner", `[[sh rimz teams record Goal --file ${secret}]]`]);
    expect((await room.reaches("@planner", "waiting")).ask.text).toContain("--file");

    expect(await room.ok(["teams", "stop", "forge"])).toMatch(/^stopped forge#feat-x \(3 members\).*at Implement/s);
    expect(await room.agents()).toEqual([]);
    await room.ok(["teams", "resume", "forge#feat-x"]);
    approved.push(...(await runToDone(room, worktree)));

    expect(await members(room)).toMatchObject({ planner: before.planner, coder: before.coder });
    expect(approved.join("\n")).toContain("git commit");
    expect(approved.join("\n")).not.toContain("rimz teams");
    const notices = room.model.prompts.filter(({ text }) => text.includes("Type: STAGE"));
    expect(notices.map(({ text }) => /(\w+)(?:, which)? is yours/.exec(text)[1])).toEqual([
      ...["Implement", "Implement", "Review", "Reflect"],
    ]);
  }, 180_000);

  test.each([
    ["claude", "codex"],
    ["codex", "claude"],
  ])(
    "runs on %s alone",
    async (kind, absent) => {
      await using room = await forgeRoom();
      rmSync(join(room.bin, absent));
      const { worktree, approved } = await runToImplement(room);
      expect(Object.values(await members(room))).toMatchObject([{ kind }, { kind }, { kind }]);
      await room.ok(["message", "@coder", "Commit it"]);
      approved.push(...(await runToDone(room, worktree)));
      expect(approved.join("\n")).not.toContain("rimz teams");
    },
    180_000,
  );
});
