import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import { hooksInstalled } from "../../src/adapters/hook-files.ts";
import { adapters } from "../../src/adapters/registry.ts";
import { AgentPane } from "../rig/agent-pane.ts";
import { missing } from "../rig/programs.ts";
import { CHECKOUT, Sandbox } from "../rig/sandbox.ts";

const CLAUDE = ".claude/settings.json";
const CODEX = ".codex/config.toml";

function withAgents(...kinds: string[]): Sandbox {
  const sandbox = new Sandbox({ git: false });
  for (const kind of kinds) sandbox.write(join(sandbox.bin, kind), "#!/bin/sh\n", 0o755);
  return sandbox;
}

const installedKinds = ({ env }: Sandbox) =>
  adapters.filter((adapter) => hooksInstalled(adapter, env)).map(({ kind }) => kind);

function link(sandbox: Sandbox, file: string, target: string): string {
  const path = join(sandbox.home, file);
  mkdirSync(join(path, ".."), { recursive: true });
  symlinkSync(target, path);
  return path;
}

describe("rimz hooks", () => {
  test("installs for the agents on PATH, and removes the files that it made", async () => {
    await using sandbox = withAgents("claude", "codex");
    const first = await sandbox.cli(["hooks", "install"]);
    expect(first.stdout).toMatch(
      /^claude: installed \d+ hooks in ~\/.claude\/settings.json\ncodex: installed \d+ hooks in /,
    );
    expect(first.stderr).toMatch(/trust.*\/hooks.*\nTo undo: rimz hooks uninstall\n$/);
    expect(installedKinds(sandbox)).toEqual(["claude", "codex"]);
    expect(sandbox.read(".rimz/bin/hook")).toContain("RIMZ_SPOOL");

    sandbox.write(CLAUDE, sandbox.read(CLAUDE).replaceAll("cat >/dev/null", "an older script"));
    expect(await sandbox.ok(["hooks", "install"])).toMatch(/^claude: refreshed .*\ncodex: hooks up to date/);

    expect(await sandbox.ok(["hooks", "uninstall"])).toMatch(/^claude: removed .*\ncodex: removed /);
    expect([".claude", ".codex"].flatMap((folder) => readdirSync(join(sandbox.home, folder)))).toEqual([]);
    expect(await sandbox.ok(["hooks", "uninstall"])).toMatch(/^claude: no hooks to remove/);
  });

  test.each([
    [
      "claude",
      CLAUDE,
      '\ufeff// mine\r\n{\r\n\t"hooks": { "Stop": [] }, /* none yet */\r\n\t"statusLine": {"type": "command", "command": "echo \\u00e9"},\r\n}',
      0o666,
    ],
    ["claude", CLAUDE, "", 0o600],
    ["codex", CODEX, "\ufeff# mine\r\n[hooks]\r\n\r\n[tui]\r\n\ttheme = 'dark' # no newline", 0o640],
    ["codex", CODEX, "", 0o644],
  ])("%s: a dotfiles link, its mode and its bytes come back (%#)", async (kind, file, text, mode) => {
    await using sandbox = withAgents();
    const target = sandbox.write("dotfiles/settings", text);
    chmodSync(target, mode);
    const path = link(sandbox, file, "../dotfiles/settings");
    const state = () => [readlinkSync(path), statSync(target).mode & 0o777];

    await sandbox.ok(["hooks", "install", kind]);
    expect(await sandbox.ok(["hooks", "install", kind])).toContain("up to date");
    expect([installedKinds(sandbox), ...state()]).toEqual([[kind], "../dotfiles/settings", mode]);
    await sandbox.ok(["hooks", "uninstall"]);
    expect([sandbox.read(target), ...state()]).toEqual([text, "../dotfiles/settings", mode]);
  });

  test("a dangling link is written through and dangles again, but no folder is made for it", async () => {
    await using sandbox = withAgents("claude");
    const path = link(sandbox, CLAUDE, "../dotfiles/claude.json");
    expect(await sandbox.cli(["hooks", "install"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("is a link into"),
    });

    mkdirSync(join(sandbox.home, "dotfiles"));
    await sandbox.ok(["hooks", "install"]);
    expect(sandbox.read("dotfiles/claude.json")).toContain("rimz-hook");
    await sandbox.ok(["hooks", "uninstall"]);
    expect([readlinkSync(path), existsSync(path)]).toEqual(["../dotfiles/claude.json", false]);
  });

  test("edits made after the install survive, also in a file that it made", async () => {
    await using sandbox = withAgents("claude", "codex");
    await sandbox.ok(["hooks", "install"]);
    sandbox.write(CLAUDE, JSON.stringify({ ...JSON.parse(sandbox.read(CLAUDE)), model: "opus" }, null, 2));
    sandbox.write(CODEX, `model = "m"\n\n${sandbox.read(CODEX)}# mine\n`);
    await sandbox.ok(["hooks", "uninstall"]);
    expect([sandbox.read(CLAUDE), sandbox.read(CODEX)]).toEqual(['{\n  "model": "opus"\n}', 'model = "m"\n# mine\n']);
  });

  test.each([
    [Buffer.from('{\n"a": 1\n"b": 2}'), "3: not valid JSON"],
    [Buffer.from('{\n"a": "é"}', "latin1"), "2: not UTF-8"],
  ])("an invalid file is left alone, and the other agent is still installed (%#)", async (bytes, problem) => {
    await using sandbox = withAgents("claude", "codex");
    const path = sandbox.write(CLAUDE, bytes);
    const { exitCode, stderr } = await sandbox.cli(["hooks", "install"]);
    expect([exitCode, installedKinds(sandbox)]).toEqual([1, ["codex"]]);
    expect(stderr).toContain(`error: ~/${CLAUDE}:${problem}`);
    expect(stderr).toContain("mend that line");
    await sandbox.ok(["hooks", "uninstall"]);
    expect(readFileSync(path)).toEqual(bytes);
  });

  test("uninstall refuses a broken file that holds our hooks", async () => {
    await using sandbox = withAgents("codex");
    await sandbox.ok(["hooks", "install"]);
    const broken = `model =\n${sandbox.read(CODEX)}`;
    sandbox.write(CODEX, broken);
    expect(await sandbox.cli(["hooks", "uninstall"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`~/${CODEX}:1: `),
    });
    expect(sandbox.read(CODEX)).toBe(broken);
  });

  test("--dry-run writes nothing, and its diff is what the install then does", async () => {
    await using sandbox = withAgents("claude", "codex");
    const before = '{\n  "model": "opus"\n}\n';
    sandbox.write(CLAUDE, before);
    const [claude, codex] = parsePatch(await sandbox.ok(["hooks", "install", "--dry-run"]));
    expect([installedKinds(sandbox), existsSync(join(sandbox.home, ".rimz")), codex.oldFileName]).toEqual([
      [],
      false,
      "/dev/null",
    ]);
    await sandbox.ok(["hooks", "install"]);
    expect([applyPatch(before, claude), applyPatch("", codex)]).toEqual([sandbox.read(CLAUDE), sandbox.read(CODEX)]);
  });

  test("the agents' own variables move their files", async () => {
    await using sandbox = withAgents("claude", "codex");
    const env = { CLAUDE_CONFIG_DIR: join(sandbox.home, "a"), CODEX_HOME: join(sandbox.home, "b") };
    expect(await sandbox.ok(["hooks", "install"], { env })).toMatch(/~\/a\/settings.json\n.*~\/b\/config.toml\n/);
    expect(installedKinds(sandbox)).toEqual([]);
  });

  test("an unknown agent fails with the known ones", async () => {
    await using sandbox = withAgents();
    expect(await sandbox.cli(["hooks", "install", "claud"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("claude, codex"),
    });
  });
});

describe("the offer at a room's birth", () => {
  function offer(sandbox: Sandbox): string[] {
    const script = `
      import { offerHooks } from "${CHECKOUT}/src/cli/hooks/offer.ts";
      import { Output } from "${CHECKOUT}/src/cli/output.ts";
      await offerHooks({ env: process.env, out: new Output({ env: process.env }), interactive: process.stdin.isTTY });
      console.log("the room opens");`;
    return [process.execPath, sandbox.write("offer.ts", script)];
  }

  test("is one notice without a terminal, silent once installed, and a warning for a broken file", async () => {
    await using sandbox = withAgents("claude", "codex");
    const opens = { exitCode: 0, stdout: "the room opens\n" };
    expect(await sandbox.run(offer(sandbox))).toEqual({
      ...opens,
      stderr: expect.stringMatching(/^.*claude and codex.*rimz hooks install.*rimz agents.*\n$/),
    });
    expect(installedKinds(sandbox)).toEqual([]);

    await sandbox.ok(["hooks", "install"]);
    expect(await sandbox.run(offer(sandbox))).toEqual({ ...opens, stderr: "" });

    sandbox.write(CLAUDE, "{");
    sandbox.env.CODEX_HOME = join(sandbox.write("odd/config.toml/is-a-folder", ""), "../..");
    expect(await sandbox.run(offer(sandbox))).toEqual({
      ...opens,
      stderr: expect.stringMatching(/^warning: .*settings.json:1: .*\nwarning: .*config.toml/s),
    });
  });

  test.skipIf(missing("tmux")).each([
    ["Enter", ["claude", "codex"]],
    ["n", []],
    ["C-c", []],
    ["C-d", []],
  ])("on a terminal, %s installs %j", async (key, kinds) => {
    await using sandbox = withAgents("claude", "codex");
    const pane = await AgentPane.open(sandbox, `${offer(sandbox).join(" ")} && echo exited; cat`);
    await pane.shows(/settings\.json.*config\.toml.*Install the hooks\?/s);
    await pane.press(key);
    await pane.shows(/the room opens\nexited/);
    expect(installedKinds(sandbox)).toEqual(kinds);
  });
});
