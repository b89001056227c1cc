import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { define, markdown } from "../rig/definitions.ts";
import { LaunchRoom } from "../rig/launches.ts";
import { missing } from "../rig/programs.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("launching from definitions", () => {
  let room: LaunchRoom;
  beforeAll(async () => {
    room = new LaunchRoom();
    define(room, {
      "config.toml": "[agents.commands]\nnote = \"sh -c 'echo noted >$HOME/note; sleep 60'\"\n",
      "agents/boss.md": markdown("agent: scripted\nsubagents: [scout]\nbudget: 8"),
      "agents/blank.md": markdown("agent: scripted\nempty-dir: true"),
      "agents/writer.md": markdown("agent: claude\nmodel: sonnet", "Write plainly."),
      "subagents/scout.md": markdown("agent: scripted\nmodel: tiny"),
      "subagents/other.md": markdown("agent: scripted"),
    });
    room.write(join(room.bin, "claude"), "#!/bin/sh\nexit 1\n", 0o755);
    await room.open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("a profile is a handle, a command is a pane, and each agent is told where it is", async () => {
    await room.launch("hand,note", "--worktree=fix/tax");
    const agent = await room.ready("@hand#fix-tax");
    expect(agent).toMatchObject({ profile: "hand", model: { id: "small" }, placement: { branch: "fix/tax" } });
    const variables = [
      "RIMZ_AGENT_PROFILE=hand",
      "RIMZ_ISOLATION=host",
      `RIMZ_WORKTREE_PATH=${room.pathOf("fix-tax")}`,
    ];
    expect(room.startOf(agent).env).toEqual(expect.arrayContaining(variables));
    await until("the command to run", () => existsSync(join(room.home, "note")));
    expect(await room.ok(["message", "@hand#new", "--create", "hello"])).toContain("launched @hand");
  });

  test("a parent launches only the subagents that its profile lists, and its budget is not passed over in silence", async () => {
    const { stdout, stderr } = await room.cli(["agents", "boss", "--json"]);
    expect(stderr).toContain("budget of boss is not enforced");
    const env = { RIMZ_AGENT_ID: JSON.parse(stdout).agents[0].id, RIMZ_AGENT_PROFILE: "boss" };
    expect(await room.json(["subagents", "profiles"], { env })).toMatchObject([{ name: "scout" }]);
    for (const word of ["other", "scripted"])
      expect((await room.cli(["subagents", word, "go"], { env })).stderr).toMatch(/does not let you.*\n.*one of scout/);
    const name = (await room.ok(["subagents", "scout", "[[ask Where?]]"], { env })).trim();
    expect((await room.reaches(name, "waiting")).model.id).toBe("tiny");
    expect((await room.cli(["agents", "scripted", "--", "--yolo"], { env })).stderr).toContain("looser");
  });

  test("flags shape a profile's launch, and those that contradict one another are refused", async () => {
    room.write("project/base.md", "Be brief.");
    room.write("project/more.md", "Be kind.");
    const explain = async (...flags: string[]) =>
      (await room.json(["agents", "explain", "writer", ...flags])).agents[0];
    const files = await explain("--system-prompt-file", "base.md", "--append-system-prompt-file", "more.md");
    expect(files.system_prompt).toBe("Be brief.\n\nBe kind.");
    expect((await explain("--no-fast")).argv.join()).toContain('"fastMode":false');
    expect((await explain("--fast")).argv.join()).toContain('"fastMode":true');
    expect(await explain("--tier", "principal")).toMatchObject({ kind: "claude", model: "fable" });
    expect(await explain("--agent", "hand")).toMatchObject({ kind: "scripted", model: "small", profile: "writer" });
    for (const flags of ["--fast --no-fast", "--model a --tier senior", "-w a --channel b", "--continue -n a"])
      expect((await room.cli(["agents", "hand", ...flags.split(" ")])).exitCode).toBe(2);
  });

  test("an empty-dir profile gets a directory of its own, unless --cwd names one", async () => {
    const { cwd, channel } = (await room.launch("blank")).placement;
    expect([readdirSync(cwd), channel]).toEqual([[], "main"]);
    expect((await room.launch("blank", "--cwd", room.project)).placement.cwd).toBe(room.project);
  });

  test("a worktree made by hand is entered only if I agree", async () => {
    await room.sh(`git worktree add -q ${room.pathOf("mine")}`);
    expect(await room.refusal("agents", "hand", "-w", "mine")).toContain("RimZ did not make");
    const terminal = new Terminal(room, [room.rimz, "agents", "hand", "-w", "mine", "--bg"]);
    await terminal.shows(/Launch in it as it is/);
    terminal.type("y");
    expect((await room.ready("@hand#mine")).placement.cwd).toBe(room.pathOf("mine"));
  });

  test("a pull request's worktree is made once, and its lane is resumed by its number", async () => {
    await room.sh(`git init -q --bare ~/origin.git; git remote add origin ~/origin.git; git checkout -q --detach
      save change 1; git push -q origin main HEAD:refs/pull/42/head; git checkout -q main`);
    const { id, session_id, placement } = await room.launch("hand", "--from-pr", "42");
    expect([placement.channel, await room.sh("cat change", "pr-42")]).toEqual(["pr-42", "1"]);
    expect((await room.launch("scripted", "--from-pr", "42")).placement.cwd).toBe(placement.cwd);
    await room.ok(["agents", "stop", id]);
    expect(await room.ok(["agents", "resume", "--from-pr", "42"])).toContain(`${session_id}`);
  });

  test("from another repository than the room's, a worktree needs --root", async () => {
    await room.sh("git init -q ~/other; git -C ~/other commit -q --allow-empty -m first");
    const { workspace_id } = await room.json(["paths"]);
    const inPane = {
      cwd: join(room.home, "other"),
      env: { RIMZ_WORKSPACE_ID: workspace_id, RIMZ_PROJECT_ROOT: room.project },
    };
    expect((await room.cli(["agents", "hand", "-w", "far"], inPane)).stderr).toContain("name the room with --root");
    await room.ok(["agents", "hand", "-w", "far", "--root", room.project], inPane);
    expect((await room.ready("@hand#far")).placement.cwd).toBe(room.pathOf("far"));
  });

  test("after a run in a worktree I am asked about what it left there", async () => {
    await room.ok(["worktree", "new", "job"]);
    await room.sh("echo draft >draft.txt", "job");
    const terminal = new Terminal(room, [room.rimz, "agents", "hand", "[[say finished]]", "-p", "-w", "job"]);
    await terminal.shows(/finished[\s\S]*uncommitted changes\. \(keep\/remove\/shell\)/);
    terminal.type("remove\r");
    expect(await terminal.process.exited).toBe(0);
    expect(existsSync(room.pathOf("job"))).toBe(false);
    expect(await room.ok(["worktree", "restore"])).toContain("job");
  });

  test("a project's variables reach an agent only once trusted, and explain shows a launch without them", async () => {
    room.write("project/.rimz/config.toml", '[env]\nDATABASE = "postgres://me:hunter22@db"\n');
    expect(await room.refusal("agents", "hand", "-w", "early")).toContain("rimz trust grant");
    expect(existsSync(room.pathOf("early"))).toBe(false);
    await room.ok(["trust", "grant"]);
    expect(room.startOf(await room.launch("hand")).env).toContain("DATABASE=postgres://me:hunter22@db");

    const before = (await room.agents()).length;
    const line = ["agents", "explain", "writer,note", "draft it", "--effort", "high"];
    const secrets = { env: { MY_TOKEN: "t0ps3cret" } };
    const extra = ["--", "--settings", '{"env":{"A":"hunter22"}}', "--name", "t0ps3cret"];
    const text = await room.ok([...line, ...extra], secrets);
    expect(text).toMatch(/--model sonnet\n +--effort high[\s\S]*DATABASE=.*hidden[\s\S]*Write plainly[\s\S]*draft it/);
    const json = await room.ok([...line, "--json", ...extra], secrets);
    expect(text + json).not.toMatch(/hunter22|t0ps3cret/);
    expect(await room.agents()).toHaveLength(before);
  });
});
