import { describe, expect, test } from "bun:test";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { adapterFor } from "../../src/adapters/registry.ts";
import { linkSkills } from "../../src/definitions/skills.ts";
import { excludePaths } from "../../src/git/exclude.ts";
import { installPackage, npmEnvironment } from "../rig/install.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

const UNINSTALL = ["uninstall", "--yes"];
const EXCLUDE = "project/.git/info/exclude";

/** Every file, link and directory of the user's, with its mode and bytes. */
function everything(room: TestRoom): Record<string, string> {
  const names = readdirSync(room.home, { recursive: true }).map(String);
  const theirs = names.filter((name) => !/^(npm prefix|\.npm|project\/\.git\/(objects|index))/.test(name));
  return Object.fromEntries(
    theirs.map((name) => {
      const path = join(room.home, name);
      const stats = lstatSync(path);
      const content = stats.isFile() ? readFileSync(path, "latin1") : stats.isSymbolicLink() ? readlinkSync(path) : "";
      return [name, `${stats.mode.toString(8)} ${content}`];
    }),
  );
}

async function editSettings(room: TestRoom, order: "hooks first" | "trust first", env = {}): Promise<void> {
  const hooks = ["claude", "codex"].map((kind) => ["hooks", "install", kind]);
  const steps = [...hooks, ["trust", "grant", "--agents", "claude,codex"]];
  for (const args of order === "hooks first" ? steps : steps.reverse()) await room.ok(args, { env });
}

describe.skipIf(missing("tmux"))("uninstall", () => {
  test("leaves no trace of a packed install in the user's files, their tmux or npm", async () => {
    await using room = new TestRoom();
    room.write(
      "dotfiles/claude.json",
      '\ufeff{\r\n\t// mine\r\n\t"statusLine": {"type": "command", "command": "date"}\r\n}',
      0o640,
    );
    mkdirSync(join(room.home, ".claude"));
    symlinkSync("../dotfiles/claude.json", join(room.home, ".claude/settings.json"));
    room.write(".claude.json", JSON.stringify({ projects: { [room.project]: { hasTrustDialogAccepted: false } } }));
    room.write(".codex/config.toml", '# mine\n[tui]\nterminal_title = ["model"]');
    room.write(EXCLUDE, Buffer.from("caf\xe9", "latin1"));
    await room.tmux("new-session", "-d", "-s", "mine");
    const listings = [["show", "-s"], ["show-hooks", "-g"], ["show-hooks", "-gw"], ["list-keys"], ["ls", "-F", "#S"]];
    const tmux = () => Promise.all(listings.map((args) => room.tmux(...args)));
    const before = [everything(room), await tmux(), room.processes()];

    await installPackage(room, "tarball");
    await editSettings(room, "hooks first");
    await room.ok(["config", "set", "agents.placement", "tab"]);
    excludePaths(join(room.project, ".git"), ["blackboard.md", "café.md"]);
    await room.open();
    await room.launch("scripted", "[[work 600]]");
    expect(await tmux()).not.toEqual(before[1]);

    const { exitCode, stderr } = await room.cli([...UNINSTALL, "--all"], { env: npmEnvironment() });
    expect(stderr).toEndWith("Uninstall complete.\n");
    expect(exitCode).toBe(0);
    await until("our processes to end", () => Bun.deepEquals(room.processes(), before[2]));
    expect([everything(room), await tmux()]).toEqual(before.slice(0, 2));
    expect(existsSync(room.rimz)).toBe(false);
    expect(existsSync(join(room.env.XDG_RUNTIME_DIR, "rimz"))).toBe(false);
  });

  test.each(["hooks first", "trust first"] as const)(
    "removes the files that it made, %s, wherever the agents' variables put them",
    async (order) => {
      await using room = new TestRoom();
      const before = everything(room);
      await editSettings(room, order, { CODEX_HOME: join(room.home, "work/codex") });
      expect(room.read("work/codex/config.toml")).toMatch(/trust_level/);
      await room.ok([...UNINSTALL, "--all"]);
      expect(everything(room)).toEqual(before);
    },
  );

  test("keeps what the user has changed since, their work and their definitions, and says so", async () => {
    await using room = new TestRoom();
    await editSettings(room, "hooks first");
    const claude = JSON.parse(room.read(".claude.json"));
    claude.projects[room.project].allowedTools = ["Read"];
    room.write(".claude.json", JSON.stringify(claude));
    room.write(
      ".codex/config.toml",
      `model = "mine"\n${room.read(".codex/config.toml").replace('"trusted"', '"untrusted"')}`,
    );
    room.write(".rimz/skills/review/SKILL.md", "Review.");
    room.write(".claude/skills/own/SKILL.md", "Mine.");
    linkSkills(adapterFor("claude"), room.env);
    expect(readdirSync(join(room.home, ".claude/skills"))).toHaveLength(2);
    await room.ok(["config", "set", "agents.worktree.dir", "trees"]);
    for (const name of ["kept", "trashed"]) await room.ok(["worktree", "new", name]);
    room.write("project/trees/trashed/draft", "unsaved");
    await room.ok(["worktree", "remove", "trashed", "--force"]);
    excludePaths(join(room.project, ".git"), ["blackboard.md", "coder-notes.md"]);
    room.write("project/trees/kept/blackboard.md", "plans");
    room.write(EXCLUDE, `${room.read(EXCLUDE)}/later\n`);
    for (const file of ["notes.txt", "ws/theirs/events.jsonl"]) room.write(`.rimz/${file}`, "not ours");

    const { stderr } = await room.cli([...UNINSTALL, "--all"]);
    expect(stderr).toMatch(
      /To keep:.*worktree \S+kept.*definitions.*notes\.txt.*1 removed worktree.*Uninstall complete/s,
    );
    expect(JSON.parse(room.read(".claude.json"))).toEqual({ projects: { [room.project]: { allowedTools: ["Read"] } } });
    expect(Bun.TOML.parse(room.read(".codex/config.toml"))).toEqual({
      model: "mine",
      projects: { [room.project]: { trust_level: "untrusted" } },
    });
    expect(readdirSync(join(room.home, ".claude/skills"))).toEqual(["own"]);
    expect(room.read(EXCLUDE)).toEndWith("\n/trees\n/blackboard.md\n/later\n");
    expect(readdirSync(join(room.home, ".rimz")).sort()).toEqual(["notes.txt", "skills", "trash", "ws"]);
    await room.ok(["worktree", "restore", "trashed"]);
    expect(room.read("project/trees/trashed/draft")).toBe("unsaved");
  });

  test("changes nothing unconfirmed, for an agent, in a room or in an odd home, and keeps state by default", async () => {
    await using room = await new TestRoom().open();
    await room.ok(["config", "set", "agents.placement", "tab"]);
    const refuses = async (args: string[], reason: RegExp, env = {}) =>
      expect(await room.cli(args, { env })).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(reason) });
    await refuses(["uninstall"], /To remove:.*running room.*--yes/s);
    await refuses(UNINSTALL, /an agent cannot/, { RIMZ_AGENT_ID: "one" });
    await refuses(UNINSTALL, /holds your home/, { RIMZ_HOME: room.home });
    const shell = await room.shell();
    await room.type(shell, "rimz uninstall --yes");
    await room.shows(shell, /detach and rerun/);

    const answer = async (key: string, outcome: RegExp) => {
      const terminal = new Terminal(room, [room.rimz, "uninstall"], { rows: 60 });
      await terminal.shows(/Uninstall RimZ\?/);
      terminal.type(key);
      await terminal.shows(outcome);
    };
    await answer("\r", /aborted; nothing changed/);
    expect(room.servers()).toHaveLength(1);
    await answer("y", /Uninstall complete/);
    expect(room.servers()).toEqual([]);
    expect(readdirSync(join(room.home, ".rimz")).sort()).toEqual(["config.toml", "theme.toml", "ws"]);
    expect(existsSync(join(room.state, "room.db"))).toBe(true);
  });

  test("goes on past a broken settings file, follows no link, and finishes once the file is mended", async () => {
    await using room = new TestRoom();
    room.write("elsewhere/precious", "mine");
    const before = everything(room);
    await editSettings(room, "trust first");
    symlinkSync(join(room.home, "elsewhere"), join(room.home, ".rimz/cache"));
    const settings = room.read(".claude/settings.json");
    room.write(".claude/settings.json", `${settings}}`);
    expect(await room.cli([...UNINSTALL, "--all"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/uninstall incomplete:\n.*settings\.json.*not valid JSON/),
    });
    expect(existsSync(join(room.home, ".codex"))).toBe(false);
    room.write(".claude/settings.json", settings);
    await room.ok([...UNINSTALL, "--all"]);
    expect(everything(room)).toEqual(before);
  });
});
