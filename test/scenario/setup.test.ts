import { expect, test } from "bun:test";
import { existsSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { template } from "../../src/config/template.ts";
import { Sandbox } from "../rig/sandbox.ts";
import { Terminal } from "../rig/terminal.ts";

const CONFIG = ".rimz/config.toml";
const MINE = '# Mine.\n[agents]\nplacement = "pane" # why\nmax-chain-length = "many"\ncolour = 1\n';

function machine(): Sandbox {
  const box = new Sandbox();
  box.write(join(box.bin, "claude"), "#!/bin/sh\n", 0o755);
  return box;
}

/** Gives each answer once its question is on the screen. */
async function converse(box: Sandbox, ...answers: [RegExp, string][]): Promise<Terminal> {
  const terminal = new Terminal(box, ["sh", "-c", '"$0" setup; echo "exit $?"; exec cat', box.rimz], { rows: 70 });
  for (const [question, answer] of answers) {
    await terminal.shows(question);
    terminal.type(answer);
  }
  await terminal.shows(/exit \d/);
  return terminal;
}

test("without a terminal it reports, and writes nothing", async () => {
  await using box = machine();
  const { exitCode, stdout, stderr } = await box.cli(["setup"]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^multiplexer +tmux \S+\nproject +~\/project \(Git repository\)\ntrust +no project config\n/);
  expect(stdout).toMatch(/config +~\/.rimz\/config.toml \(not written yet\)\nhooks +not installed: claude/);
  expect(stderr).toMatch(/--config-only\n.*1 agent: rimz hooks install/);
  expect(existsSync(join(box.home, ".rimz"))).toBe(false);
});

test("--config-only merges through a link, saves the old text once, and installs no hooks", async () => {
  await using box = machine();
  mkdirSync(join(box.home, ".rimz"));
  symlinkSync(box.write("dotfiles/rimz.toml", MINE, 0o600), join(box.home, CONFIG));
  expect(await box.ok(["setup", "--config-only"])).toMatch(
    /merged .*config.toml.bak\)\n {2}added \d+ keys.*\n {2}dropped agents.max-chain-length: it must be a whole number.*\n {2}dropped agents.colour: unknown key\nwrote ~\/.rimz\/theme.toml\n/,
  );
  expect(lstatSync(join(box.home, CONFIG)).isSymbolicLink()).toBe(true);
  expect(box.read(CONFIG)).toContain('# Mine.\n[agents]\nplacement = "pane" # why\n');
  expect(await box.cli(["config", "get", "agents.placement"])).toEqual({ exitCode: 0, stdout: "pane\n", stderr: "" });
  expect(await box.ok(["setup", "--yes"])).toContain("left ~/.rimz/config.toml as it is");
  expect(box.read(`${CONFIG}.bak`)).toBe(MINE);
  expect(statSync(join(box.home, `${CONFIG}.bak`)).mode & 0o777).toBe(0o600);
  expect(existsSync(join(box.home, ".claude"))).toBe(false);
});

test("a file that is not TOML is left alone, and stops the questions", async () => {
  await using box = machine();
  box.write(CONFIG, "[agents]\noops\n");
  const terminal = await converse(box, [/Keep your current config/, "\r"]);
  expect(terminal.screen()).toMatch(/wrote ~\/.rimz\/theme.toml\nerror: .*config.toml:2: not valid TOML.*\n.*\nexit 1/);
  expect(box.read(CONFIG)).toBe("[agents]\noops\n");
});

test("on a new machine it writes the templates, offers hooks and sets what is answered", async () => {
  await using box = machine();
  const terminal = await converse(box, [/Install the hooks/, "\r"], [/tab of its own/, "y"], [/70% full/, "\r"]);
  expect(terminal.screen()).toContain("exit 0");
  expect(box.read(CONFIG)).toBe(template("config").replace('# placement = "auto"', 'placement = "tab"'));
  expect(await box.ok(["setup"])).toMatch(/hooks +installed: claude/);
});

test("Ctrl-C changes nothing, and no starts again from the templates", async () => {
  await using box = machine();
  box.write(CONFIG, MINE);
  expect((await converse(box, [/Keep your current config/, "\x03"])).screen()).toContain("exit 130");
  expect(box.read(CONFIG)).toBe(MINE);
  await converse(box, [/Keep your current config/, "n"], [/Install the hooks/, "n"], [/tab of its own/, "\x04"]);
  expect([box.read(CONFIG), box.read(`${CONFIG}.bak`)]).toEqual([template("config"), MINE]);
});

test("an agent cannot run it", async () => {
  await using box = machine();
  box.write(CONFIG, MINE);
  expect((await box.cli(["setup", "--config-only"], { env: { RIMZ_AGENT_ID: "a" } })).exitCode).toBe(1);
  expect(box.read(CONFIG)).toBe(MINE);
});

test("a start writes only the files that are in neither place", async () => {
  await using box = new Sandbox();
  box.write(".config/rimz/config.toml", "# Mine.\n");
  await box.ok(["start", "--no-attach"]);
  expect(box.read(".rimz/theme.toml")).toBe(template("theme"));
  expect(existsSync(join(box.home, CONFIG))).toBe(false);
  expect(box.read(".config/rimz/config.toml")).toBe("# Mine.\n");
});
