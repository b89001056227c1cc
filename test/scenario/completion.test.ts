import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

const HOSTILE = `zz $(touch ran) \`touch ran\`;'"!x *:\\é`;

const TEAM = `[profiles.hand]
agent = "scripted"
[agents.teams.pair]
roles = [{ role = "lead", profile = "hand" }]
`;

const SHELLS = {
  bash: { argv: ["bash", "--norc", "-i"], load: "source <(COMPLETE=bash rimz)" },
  zsh: { argv: ["zsh", "-f", "-i"], load: "source <(COMPLETE=zsh rimz)" },
  fish: { argv: ["fish", "--no-config", "-i"], load: "COMPLETE=fish rimz | source" },
};

async function candidates(room: TestRoom, ...words: string[]): Promise<string[]> {
  const { stdout, stderr, exitCode } = await room.cli(["--", ...words], { env: { COMPLETE: "fish" } });
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  return stdout
    .split("\n")
    .slice(1, -1)
    .map((line) => line.split("\t")[0]);
}

describe("in a room", () => {
  const room = new TestRoom();
  beforeAll(async () => {
    room.write(".rimz/agents/tester.md", "---\nagent: claude\n---\n");
    mkdirSync(join(room.project, "some folder"));
    symlinkSync(room.rimz, join(room.bin, "rimz"));
    room.write(
      join(room.bin, "got"),
      '#!/bin/sh\nprintf "%s\\n" "$@" >"$HOME/new" && mv "$HOME/new" "$HOME/got"\n',
      0o755,
    );
    await room.open();
    await room.launch("scripted", "--name", "scout");
    await room.ok(["worktree", "new", "billing"]);
    await room.ok(["worktree", "new", "odd"]);
    const mark = "project/.git/worktrees/odd/rimz-worktree.json";
    room.write(mark, JSON.stringify({ ...JSON.parse(room.read(mark)), name: HOSTILE }));
  });
  afterAll(() => room[Symbol.asyncDispose]());

  for (const [name, { argv, load }] of Object.entries(SHELLS)) {
    describe.skipIf(missing(name))(name, () => {
      let terminal: Terminal;
      let serial = 0;
      beforeAll(async () => {
        terminal = new Terminal(room, argv);
        terminal.type(`${load}; echo load''ed\r`);
        await terminal.shows(/^loaded/m);
      });

      /** The words that the shell makes of the line after a Tab. */
      async function afterTab(line: string): Promise<string[]> {
        const mark = `${name}-${++serial}`;
        terminal.type(`rimz ${line}\t\x01got ${mark} \r`);
        const got = () => existsSync(join(room.home, "got")) && room.read("got").startsWith(`${mark}\n`);
        await until(`the line ${line} to run`, got, { describe: () => terminal.screen() });
        return room.read("got").split("\n").slice(2, -1);
      }

      test.each([
        ["workt", "worktree"],
        ["agents list --js", "--json"],
        ["--color=nev", "--color=never"],
        ["msg @sco", "@scout"],
        ["agents claude,tes", "claude,tester"],
        ["nonesuch x", "x"],
        ["teams show spo", "spot"],
        ["agents for", "forge"],
        ["worktree rm bil", "billing"],
        ["config set agents.plac", "agents.placement"],
      ])("completes %s", async (line, word) => {
        expect((await afterTab(line)).at(-1)).toBe(word);
      });

      test("completes a room and a directory", async () => {
        expect(await afterTab("attach proj")).toEqual(["attach", room.session]);
        expect((await afterTab("start som")).at(-1)).toMatch(/^some folder\/?$/);
        expect((await afterTab("list --root=som")).at(-1)).toMatch(/^--root=some folder\/?$/);
      });

      test.each(["z", "zz\\ \\$", "'zz $(t", '"z'])("keeps a hostile name as text after %s", async (start) => {
        expect(await afterTab(`worktree remove ${start}`)).toEqual(["worktree", "remove", HOSTILE]);
        expect(existsSync(join(room.project, "ran"))).toBe(false);
      });
    });
  }

  test("offers what fits the place in the line", async () => {
    expect(await candidates(room, "")).toEqual(expect.arrayContaining(["start", "agents", "setup"]));
    expect(await candidates(room, "se")).toEqual(["sessions", "setup"]);
    expect(await candidates(room, "--print", "--")).not.toContain("--attach");
    expect(await candidates(room, "--mux", "tmux", "config", "set", "agents.placement", "")).toEqual([
      "auto",
      "pane",
      "tab",
    ]);
    expect(await candidates(room, "config", "get", "models.aliases.s")).toEqual(["models.aliases.sol"]);
    expect(await candidates(room, "agents", "forge.c")).toEqual(["forge.coder"]);
    expect(await candidates(room, "agents", "codex-y")).toEqual(["codex-yolo"]);
    expect(await candidates(room, "agents", "wait", "@a", "")).toEqual(["@scout"]);
    expect(await candidates(room, "message", "--wait", "@")).toEqual(["@scout"]);
    expect(await candidates(room, "message", "@scout", "")).toEqual([]);
    expect(await candidates(room, "agents", "claude", "--", "-")).toEqual([]);
    expect(await candidates(room, "--root", "~", "agents", "show", "@")).toEqual([]);
  });

  test("offers teams, and where each is seated", async () => {
    room.write(".rimz/agents.toml", TEAM);
    await room.ok(["teams", "pair", "--channel", "tax", "--bg"]);
    expect(await candidates(room, "teams", "pa")).toEqual(["pair"]);
    expect(await candidates(room, "teams", "stop", "pair#")).toEqual(["pair#tax"]);
    expect(await candidates(room, "agents", "list", "t")).toEqual(["tax"]);
    expect(await candidates(room, "teams", "install", "f")).toEqual(["forge"]);
  });

  test("gives up on a frozen server", async () => {
    const [server] = room.servers();
    process.kill(server, "SIGSTOP");
    expect(await candidates(room, "message", "@")).toEqual([]);
    process.kill(server, "SIGCONT");
    expect(await candidates(room, "message", "@")).toContain("@scout");
    expect(room.servers()).toEqual([server]);
  });

  test("starts no server for a stopped room", async () => {
    await room.tmux("kill-server");
    await until("the server to end", () => room.servers().length === 0);
    expect(await candidates(room, "message", "@")).toEqual([]);
    expect(room.servers()).toEqual([]);
  });
});

test("says nothing of broken files, and offers a project's profiles only once they are trusted", async () => {
  await using room = new TestRoom();
  room.write("project/.rimz/config.toml", '[profiles.local]\nagent = "claude"\n');
  expect(await candidates(room, "agents", "loc")).toEqual([]);
  expect(existsSync(join(room.home, ".rimz"))).toBe(false);
  await room.ok(["trust", "grant"]);
  room.write(".rimz/config.toml", "oops");
  room.write(".rimz/agents.toml", "[profiles");
  expect(await candidates(room, "agents", "loc")).toEqual(["local"]);
  expect(await candidates(room, "--root", "nowhere", "worktree", "rm", "")).toEqual([]);
});

test("refuses an unknown shell, and ignores COMPLETE beside a command", async () => {
  await using room = new TestRoom();
  const env = { COMPLETE: "elvish" };
  expect(await room.cli([], { env })).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
  expect(await room.ok(["ping"], { env })).toBe("ok\n");
});
