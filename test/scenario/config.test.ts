import { expect, test } from "bun:test";
import { chmodSync, existsSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { LARGEST_FILE_KB } from "../../src/config/read.ts";
import { Sandbox } from "../rig/sandbox.ts";

const CONFIG = ".rimz/config.toml";

test("path, get and init --print answer from the defaults, and create nothing", async () => {
  await using box = new Sandbox({ git: false });
  expect(await box.ok(["config", "path"])).toBe(`${join(box.home, CONFIG)}\n`);
  expect(await box.ok(["config", "get", "agents.placement"])).toBe("auto\n");
  expect(await box.ok(["config", "get", "agents.attention"])).toStartWith("stalled_after_secs = 1800\n");
  expect(await box.json(["config", "get", "theme.display.refresh_ms"])).toBe(100);
  expect(await box.json(["config", "get", "mux"])).toEqual({});
  expect(Bun.TOML.parse(await box.ok(["config", "get"]))).toEqual(await box.json(["config", "get"]));
  expect(await box.ok(["config", "init", "--print"])).toContain("# max_cols = 72\n");
  for (const key of ["mux.default", "agents.placment"]) {
    expect(await box.cli(["config", "get", key])).toMatchObject({ exitCode: 1, stdout: "" });
  }
  expect(existsSync(join(box.home, ".rimz"))).toBe(false);
});

test("set starts each file from its template, and says what the value was", async () => {
  await using box = new Sandbox({ git: false });
  const set = (key, value) => box.ok(["config", "set", key, value]);
  expect(await set("sidebar.focus_key", "alt+ctrl+X")).toBe('set sidebar.focus_key = "Ctrl+Alt+x"  (was "Alt+p")\n');
  expect(await set("theme.display.width_percent", "30")).toBe("set theme.display.width_percent = 30  (was unset)\n");
  expect(await set("theme.display.width_percent", "20")).toEndWith("(was 30)\n");
  expect(box.read(CONFIG)).toContain('\nfocus_key = "Ctrl+Alt+x"\n');
  expect(box.read(CONFIG)).toContain('\n# placement = "auto"\n');
  expect(box.read(".rimz/theme.toml")).toContain("\nwidth_percent = 20\n");
  expect(await box.ok(["config", "get", "theme.display.width_percent"])).toBe("20\n");
});

test("set keeps a dotfiles link in ~/.config/rimz, with its mode, comments and line ends", async () => {
  await using box = new Sandbox({ git: false });
  const before = '\uFEFF# Mine\r\n[agents]\r\nplacement = "pane"  # for now\r\ncolour = 1\r\n';
  const target = box.write("dotfiles/rimz.toml", before);
  chmodSync(target, 0o660);
  box.write(".config/rimz/theme.toml", "");
  const link = join(box.home, ".config/rimz/config.toml");
  symlinkSync(target, link);

  const result = await box.cli(["config", "set", "agents.placement", "tab"]);
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(`warning: ${link}:4: unknown key`) });
  expect(box.read(target)).toBe(before.replace("pane", "tab"));
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(target).mode & 0o777).toBe(0o660);
  expect(readdirSync(join(box.home, "dotfiles"))).toEqual(["rimz.toml"]);
  expect(await box.ok(["config", "path"])).toBe(`${link}\n`);
});

test.each([
  ["agents.placment", "tab", "did you mean agents.placement?"],
  ["agents.attention", "5", "is a table"],
  ["agents.placement", "window", 'must be "auto", "pane" or "tab"'],
  ["agents.max-chain-length", "-1", "0 or more, not -1"],
  ["agents.max-chain-length", "4\nother = 1", "must be a whole number"],
])("set %s %j is refused, and writes nothing", async (key, value, message) => {
  await using box = new Sandbox({ git: false });
  const result = await box.cli(["config", "set", key, value]);
  expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining(message) });
  expect(existsSync(join(box.home, ".rimz"))).toBe(false);
});

test("a broken file is named with its line and a fix, and left alone", async () => {
  await using box = new Sandbox({ git: false });
  const broken = "[agents]\nplacement = tab\n";
  const file = box.write(CONFIG, broken);
  for (const args of [["get"], ["set", "mux.default", "tmux"]]) {
    const { exitCode, stderr } = await box.cli(["config", ...args]);
    expect(exitCode).toBe(1);
    expect(stderr).toStartWith(`error: ${file}:2: not valid TOML`);
    expect(stderr).toContain("text in quotes");
  }
  await box.ok(["config", "set", "theme.display.max_cols", "60"]);
  expect(box.read(CONFIG)).toBe(broken);
});

test("set does not grow a file past the size that can be read", async () => {
  await using box = new Sandbox({ git: false });
  box.write(CONFIG, "#".repeat(LARGEST_FILE_KB * 1024));
  const result = await box.cli(["config", "set", "mux.default", "tmux"]);
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("would grow past") });
  expect(await box.ok(["config", "get", "agents.placement"])).toBe("auto\n");
});

test("simultaneous sets lose nothing", async () => {
  await using box = new Sandbox({ git: false });
  const keys = Object.keys(await box.json(["config", "get", "agents.attention"]));
  const wanted = Object.fromEntries(keys.map((key, index) => [key, 100 + index]));
  await Promise.all(
    [...keys, ...keys].map((key) => box.ok(["config", "set", `agents.attention.${key}`, String(wanted[key])])),
  );
  expect(await box.json(["config", "get", "agents.attention"])).toEqual(wanted);
});

test("init refuses to replace a file, and with --force keeps the old text", async () => {
  await using box = new Sandbox({ git: false });
  const mine = '[agents]\nplacement = "tab"\n';
  box.write(CONFIG, mine, 0o600);
  expect(await box.cli(["config", "init"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("--force") });
  expect(existsSync(join(box.home, ".rimz/theme.toml"))).toBe(false);

  expect(await box.ok(["config", "init", "--force"])).toBe(
    "wrote ~/.rimz/config.toml  (the old one is ~/.rimz/config.toml.bak)\nwrote ~/.rimz/theme.toml\n",
  );
  await box.ok(["config", "init", "--force"]);
  expect(box.read(`${CONFIG}.bak`)).toBe(mine);
  expect(statSync(join(box.home, `${CONFIG}.bak`)).mode & 0o777).toBe(0o600);
  expect(await box.cli(["config", "get", "agents.placement"])).toEqual({ exitCode: 0, stdout: "auto\n", stderr: "" });
});
