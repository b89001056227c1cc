import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { TestRepository } from "../rig/repository.ts";
import { paneOf } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

function pendingCleanups(room: TestRepository): number {
  using db = new Database(join(room.state, "room.db"), { readonly: true });
  return db.query("SELECT 1 FROM worktree_cleanups").all().length;
}

describe("worktrees in a room", () => {
  let room: TestRepository;
  beforeAll(async () => {
    room = await new TestRepository().open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("one in use is refused by name; forced, its agents stop and its messages are archived", async () => {
    const path = await room.landedTree("busy");
    const agent = await room.launch("scripted", "[[work 60]]", "--cwd", path, "--name", "ann");
    await room.reaches(agent.id, "running");
    await room.ok(["message", "@ann", "later"]);
    const pane = await room.tmux("new-window", "-dP", "-F", "#{pane_id}", "-t", `=${room.session}:`, "-c", path);
    expect(await room.ok(["worktree", "list"])).toMatch(/busy +busy +@\S+ +no +yes/);
    expect(await room.refusal("worktree", "remove", "busy")).toMatch(new RegExp(`in use by @\\S+, pane ${pane}`));

    const { stderr, exitCode } = await room.cli(["worktree", "remove", "busy", "--force"]);
    expect({ stderr, exitCode }).toEqual({ stderr: expect.stringContaining("it was in use by @"), exitCode: 0 });
    expect((await room.agent(agent.id)).status).toBe("ended");
    expect(await room.ok(["message", "list", "--all", "--json"])).toContain("its worktree was removed");
    await room.tmux("kill-pane", "-t", pane);
  });

  test("the pane that asks does not count as a user", async () => {
    const path = await room.landedTree("here");
    const shell = await room.shell();
    await room.type(shell, `cd ${path} && rimz worktree remove here; cd ${room.project}`);
    await room.shows(shell, /removed here/);
  });

  test("a closed or stopped agent's tree goes if it is finished, across a killed server", async () => {
    const names = ["closed", "stopped", "quit", "dirty", "held"];
    const agents = [];
    for (const name of names) agents.push(await room.launch("scripted", "--cwd", await room.landedTree(name)));
    const [closed, stopped, quit, dirty, held] = agents;
    await room.sh("echo 1 >draft", "dirty");
    {
      using db = new Database(join(room.state, "room.db"));
      db.run("PRAGMA busy_timeout = 5000");
      db.query("INSERT INTO checkout_holds VALUES ('loop:a', ?, 'a loop runs there')").run(
        `${room.pathOf("held")}/sub`,
      );
    }
    await room.tmux("send-keys", "-t", paneOf(quit), "C-d");
    await room.reaches(quit.id, "ended");
    await room.tmux("kill-pane", "-t", paneOf(closed));
    for (const agent of [stopped, dirty, held]) await room.ok(["agents", "stop", agent.id]);
    for (const pid of room.servers()) process.kill(pid, "SIGKILL");

    await until("the clean-ups", () => pendingCleanups(room) === 0, {
      timeout: 30_000,
      describe: () => room.describe(),
    });
    expect(names.filter((name) => existsSync(room.pathOf(name)))).toEqual(["quit", "dirty", "held"]);
    expect(room.serverLog()).toContain("kept held: a loop runs there");
    expect(
      (await room.json(["worktree", "restore"])).filter(({ name }: { name: string }) => names.includes(name)),
    ).toHaveLength(2);
  }, 60_000);

  test("a group's header follows its checkout", async () => {
    const header = (pattern: RegExp) => {
      let frame = "";
      const look = async () => {
        frame = await room.ok(["sidebar", "frame"]);
        return pattern.test(frame);
      };
      return until(`a header like ${pattern}`, look, { every: 100, timeout: 30_000, describe: () => frame });
    };
    await room.ok(["worktree", "new", "feat"]);
    const agent = await room.launch("scripted", "--cwd", room.pathOf("feat"));
    await header(/⑂ feat +≡\n/);
    await room.sh("save f 1", "feat");
    await room.sh("save elsewhere 1");
    await header(/⑂ feat +⇡1 ⇣1 \+1 ⑂\n/);
    await room.sh("seq 3 >untracked; : >dirty.txt", "feat");
    await room.type(agent, "[[say done]]");
    await header(/⑂ feat +⇡1 ⇣1 \+4 -1 ⑂\n/);
    await room.sh("rm untracked; git checkout -q .; git branch -m renamed", "feat");
    await room.sh("git merge -q --squash renamed; git commit -qm squash");
    await header(/↩ renamed +⇡1 ⇣2 \+1 ✓\n/);
  }, 60_000);
});

test("when the multiplexer dies, the trees stay", async () => {
  await using room = await new TestRepository().open();
  const path = await room.landedTree("a");
  const agent = await room.launch("scripted", "--cwd", path);
  await room.tmux("kill-pane", "-t", paneOf(agent));
  await until("a clean-up to be noted", () => pendingCleanups(room) === 1);
  await room.tmux("kill-server");
  await until("it to be dropped", () => pendingCleanups(room) === 0);
  expect(await room.json(["worktree", "list"])).toMatchObject([{ name: "a" }]);
});
