import { describe, expect, test } from "bun:test";
import { existsSync, lstatSync, mkdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

const CONFIG = "project/.rimz/config.toml";
const CLAUDE = ".claude.json";
const CODEX = ".codex/config.toml";

function withAgents(...kinds: string[]): TestRoom {
  const room = new TestRoom();
  for (const kind of kinds) room.write(join(room.bin, kind), "#!/bin/sh\n", 0o755);
  return room;
}

async function states(room: TestRoom): Promise<string[]> {
  const { state, agents } = await room.json(["trust"]);
  return [state, ...agents.map((row) => row.state)];
}

/** Runs a command on a terminal, answers each question in turn, and gives the screen once it has ended. */
async function converse(room: TestRoom, args: string, ...turns: [RegExp, string | (() => string)][]): Promise<string> {
  const terminal = new Terminal(room, ["sh", "-c", `"$0" ${args}; echo "exit $?"; exec cat`, room.rimz], { rows: 70 });
  for (const [question, keys] of turns) {
    await terminal.shows(new RegExp(`${question.source}.*\\n.*Yes.*No`));
    terminal.type(typeof keys === "string" ? keys : keys());
  }
  await terminal.shows(/^exit 0/m);
  return terminal.screen();
}

describe("rimz trust", () => {
  test("follows a config from none through a grant, a change and a revocation", async () => {
    await using room = withAgents();
    const none = await room.json(["trust", "grant"]);
    expect(none).toEqual({
      state: "no_config",
      workspace_id: expect.stringMatching(/^ws_/),
      project_root: room.project,
      config_path: join(room.home, CONFIG),
      record_path: expect.stringContaining(`${room.home}/.rimz/trust/`),
      current_hash: null,
      granted_hash: null,
      granted_at: null,
      surface_diff: null,
      agents: [],
    });
    expect(existsSync(none.record_path)).toBe(false);

    room.write(CONFIG, '[env]\nA = "1"\nB = "2"\n');
    expect(await room.cli(["trust"])).toEqual({
      exitCode: 0,
      stdout: `untrusted  ~/${CONFIG}\n  + env.A = "1"\n  + env.B = "2"\n`,
      stderr: expect.stringContaining("rimz trust grant"),
    });
    const first = await room.json(["trust", "grant"]);
    expect(first).toMatchObject({ state: "trusted", granted_hash: first.current_hash, surface_diff: null });
    expect(statSync(first.record_path).mode & 0o777).toBe(0o600);

    room.write(CONFIG, 'big = 9007199254740993\n[env]\nA = "one"\n');
    expect(await room.json(["trust", "status"])).toMatchObject({
      state: "stale",
      granted_at: first.granted_at,
      surface_diff: [
        { kind: "changed", path: ["env", "A"], granted: "1", current: "one" },
        { kind: "removed", path: ["env", "B"], granted: "2" },
        { kind: "added", path: ["big"], current: "9007199254740993" },
      ],
    });
    expect(await room.ok(["trust", "grant"])).toBe(
      `trusted  ~/${CONFIG}\n  ~ env.A = "1" → "one"\n  - env.B = "2"\n  + big = 9007199254740993\n`,
    );

    await room.run(["git", "worktree", "add", "../tree"]);
    room.write("tree/.rimz/config.toml", 'other = "branch"');
    expect(await room.ok(["trust"], { cwd: join(room.home, "tree") })).toBe(`trusted  ~/${CONFIG}\n`);
    expect(await room.ok(["trust", "revoke"])).toBe(`untrusted  ~/${CONFIG}\n`);
  });

  test("exits 1 on an unreadable config, whose grant can still be revoked", async () => {
    await using room = withAgents();
    room.write(CONFIG, "a = 1");
    await room.ok(["trust", "grant"]);
    room.write(CONFIG, "a = 1\nb");
    for (const verb of ["status", "grant", "revoke"]) {
      expect(await room.cli(["trust", verb])).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/toml:2: /) });
    }
    room.write(CONFIG, "a = 1");
    expect(await states(room)).toEqual(["untrusted"]);
  });

  test("grants nothing to an agent, or with an unknown kind", async () => {
    await using room = withAgents("claude");
    room.write(CONFIG, "a = 1");
    expect(await room.cli(["trust", "grant", "--agents"], { env: { RIMZ_AGENT_ID: "one" } })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("an agent cannot grant trust"),
    });
    expect((await room.cli(["trust", "grant", "--agents", "claude,cladue"])).exitCode).toBe(2);
    expect(await states(room)).toEqual(["untrusted", "undecided"]);
  });
});

describe("the agents' trust in the folder", () => {
  test("is written only on request, keeping layout, links and modes, and outlives a revocation", async () => {
    await using room = withAgents("claude", "codex");
    const claude = (accepted: boolean) =>
      `\ufeff{\r\n\t"projects": {"${room.project}": {"hasTrustDialogAccepted": ${accepted}, "x": 1.0}}\r\n}`;
    const codex = "# mine\nmodel   = 'm'\n";
    room.write(CLAUDE, claude(false), 0o640);
    mkdirSync(join(room.home, ".codex"));
    symlinkSync(room.write("dotfiles/codex.toml", codex), join(room.home, CODEX));

    expect((await room.json(["trust", "grant"])).agents).toEqual(
      ["claude", "codex"].map((kind) => ({
        kind,
        login: "default",
        state: "undecided",
        fix: `rimz trust grant --agents ${kind}`,
      })),
    );
    await room.ok(["trust", "grant", "--agents", "codex"]);
    expect(room.read(CLAUDE)).toBe(claude(false));
    await room.ok(["trust", "grant", "--agents"]);
    expect((await room.json(["trust", "revoke"])).agents).toEqual(
      ["claude", "codex"].map((kind) => ({ kind, login: "default", state: "decided" })),
    );
    expect(room.read(CLAUDE)).toBe(claude(true));
    expect(statSync(join(room.home, CLAUDE)).mode & 0o777).toBe(0o640);
    expect(room.read(CODEX)).toBe(`${codex}\n[projects."${room.project}"]\ntrust_level = "trusted"\n`);
    expect(lstatSync(join(room.home, CODEX)).isSymbolicLink()).toBe(true);
  });

  test.each([
    [CODEX, '[projects."ROOT"]\ntrust_level = "untrusted"\n', "restricted", /marks this folder as untrusted/],
    [CODEX, "model = ", "undecided", /not valid TOML/],
    [CODEX, "projects = 1", "undecided", /config.toml:1: projects does not hold/],
    [CLAUDE, '{"projects": {', "undecided", /not valid JSON/],
    [CLAUDE, "", "undecided", /not valid JSON/],
    [CLAUDE, '{"projects": []}', "undecided", /projects does not hold/],
  ])("leaves %s alone when it is %j, and still serves the other agent", async (file, template, state, warning) => {
    await using room = withAgents("claude", "codex");
    const text = template.replace("ROOT", room.project);
    room.write(file, text);
    const { exitCode, stdout, stderr } = await room.cli(["trust", "grant", "--agents", "--json"]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: expect.stringMatching(warning) });
    const rows = JSON.parse(stdout).agents.map((row) => row.state);
    expect(rows).toEqual(file === CLAUDE ? [state, "decided"] : ["decided", state]);
    expect(room.read(file)).toBe(text);
  });

  test("waits for a running Claude's lock, and takes over an abandoned one", async () => {
    await using room = withAgents("claude");
    const lock = join(room.home, `${CLAUDE}.lock`);
    mkdirSync(lock);
    room.write(CONFIG, "a = 1");
    const granting = room.ok(["trust", "grant", "--agents"]);
    await until("the config's grant", async () => (await states(room))[0] === "trusted");
    room.write(CLAUDE, '{"written": "under the lock"}');
    utimesSync(lock, 0, 0);
    await granting;
    expect(JSON.parse(room.read(CLAUDE))).toEqual({
      written: "under the lock",
      projects: { [room.project]: { hasTrustDialogAccepted: true } },
    });
    expect(existsSync(lock)).toBe(false);
  });

  test("is never written for the home directory", async () => {
    await using room = withAgents("claude");
    const { stderr } = await room.cli(["trust", "grant", "--agents"], { cwd: room.home });
    expect(stderr).toContain("your whole home directory");
    expect(existsSync(join(room.home, CLAUDE))).toBe(false);
  });

  test("is not granted by a key that was typed before the question", async () => {
    await using room = withAgents("claude");
    const terminal = new Terminal(room, [room.rimz, "trust", "grant"]);
    terminal.type("y\r");
    await terminal.shows(/Yes.*No/);
    terminal.type("n");
    await terminal.process.exited;
    expect(await states(room)).toEqual(["no_config", "undecided"]);
  });

  test("is asked for on a terminal, where Enter says no and a file that changed meanwhile is left", async () => {
    await using room = withAgents("claude", "codex");
    room.write(CLAUDE, '{\n  "key": "dummy-secret",\n  "projects": {}\n}\n');
    const question = /for claude and codex\?/;
    const screen = await converse(room, "trust grant", [question, "\r"]);
    expect(screen).toMatch(/^\+.*"hasTrustDialogAccepted": true.*^\+trust_level = "trusted"/ms);
    expect(screen).not.toContain("dummy-secret");
    expect(await states(room)).toEqual(["no_config", "undecided", "undecided"]);

    const changeThenAgree = () => {
      room.write(CLAUDE, "{}");
      return "y";
    };
    expect(await converse(room, "trust grant", [question, changeThenAgree])).toContain("changed in the meantime");
    expect(room.read(CLAUDE)).toBe("{}");
    expect(await states(room)).toEqual(["no_config", "undecided", "decided"]);
  });
});

describe.skipIf(missing("tmux"))("a room's birth", () => {
  const [START, HOOKS, PROJECT, FOLDER] = ["start --no-attach", /the hooks\?/, /config\?/, /project for .*\?/] as const;

  async function close(room: TestRoom): Promise<void> {
    await room.tmux("kill-server");
    await until("the room to stop", () => room.servers().length === 0);
  }

  test("asks for hooks, the config and the folder in turn", async () => {
    await using room = withAgents("claude", "codex");
    room.write(CONFIG, '[env]\nA = "1"');
    const terminal = new Terminal(room, [room.rimz], { rows: 70 });
    await terminal.shows(HOOKS);
    terminal.type("n");
    await terminal.shows(/\+ env.A = "1"/);
    for (const question of [PROJECT, FOLDER]) {
      await terminal.shows(question);
      terminal.type("y");
    }
    await terminal.shows(/\? for help/);
    expect(await states(room)).toEqual(["trusted", "decided", "decided"]);
  });

  test("remembers a no until the config changes or is granted, but not a Ctrl-C", async () => {
    await using room = withAgents("claude");
    await room.ok(["hooks", "install"]);
    room.write(CONFIG, "a = 1");
    await converse(room, START, [PROJECT, "\r"], [FOLDER, "\x03"]);
    await close(room);
    await converse(room, START, [FOLDER, "\r"]);
    await close(room);
    room.write(CONFIG, "a = 2");
    await converse(room, START, [PROJECT, "n"]);
    expect(await states(room)).toEqual(["untrusted", "undecided"]);

    await room.ok(["trust", "grant"]);
    await close(room);
    room.write(CONFIG, "a = 3");
    expect(await converse(room, START, [FOLDER, "n"])).toContain("has changed since you trusted it");
  });

  test("only tells without a terminal, opens on a broken config, and always names a restriction", async () => {
    await using room = withAgents("claude", "codex");
    room.write(CONFIG, "a = 1");
    room.write(CODEX, `[projects."${room.project}"]\ntrust_level = "untrusted"\n`);
    await room.ok(["hooks", "install"]);
    const start = async () => (await room.cli(["start", "--no-attach"])).stderr;
    expect(await start()).toMatch(/is not trusted.*codex is restricted.*claude will ask/s);
    expect(await start()).toMatch(/^warning: codex is restricted here\n.*remove that entry.*\n$/);
    await close(room);
    room.write(CONFIG, "a =");
    expect(await start()).toMatch(/^warning: .*config.toml:1: .*claude will ask/s);
  });

  test("offers nothing to an agent", async () => {
    await using room = withAgents();
    room.write(CONFIG, "a = 1");
    room.env.RIMZ_AGENT_ID = "one";
    expect(await converse(room, START)).toContain("an agent cannot grant trust");
  });
});
