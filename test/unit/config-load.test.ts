import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configDirectories, configFile } from "../../src/config/files.ts";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { describeProblem, loadConfig } from "../../src/config/load.ts";
import { template } from "../../src/config/template.ts";
import { Sandbox } from "../rig/sandbox.ts";

const placement = (value) => `[agents]\nplacement = "${value}"\n`;

test("with no files, everything has its default and belongs in the home", async () => {
  await using box = new Sandbox({ git: false });
  expect(loadConfig(box.env)).toEqual({ config: DEFAULT_CONFIG, problems: [] });
  expect(configFile("agents", box.env)).toBe(join(box.home, ".rimz/agents.toml"));
  expect(configDirectories(box.env)).toEqual([join(box.home, ".rimz"), join(box.home, ".config/rimz")]);
});

test("each file is found by itself, in the home or in ~/.config/rimz", async () => {
  await using box = new Sandbox({ git: false });
  box.write(".config/rimz/config.toml", `\uFEFF${placement("tab").replaceAll("\n", "\r\n\r\n")}`);
  box.write(".rimz/theme.toml", "[theme.display]\nmax_cols = 40\n");
  expect(loadConfig(box.env)).toEqual({
    config: { ...DEFAULT_CONFIG, "agents.placement": "tab", "theme.display.max_cols": 40 },
    problems: [],
  });
  expect(loadConfig({ ...box.env, RIMZ_HOME: join(box.home, "other") }).config).toEqual(DEFAULT_CONFIG);
});

test("of a file in both places, the home's wins with a warning", async () => {
  await using box = new Sandbox({ git: false });
  const hidden = box.write(".config/rimz/config.toml", placement("tab"));
  const used = box.write(".rimz/config.toml", placement("pane"));
  const { config, problems } = loadConfig(box.env);
  expect(config["agents.placement"]).toBe("pane");
  expect(problems).toMatchObject([{ severity: "warning" }]);
  expect(describeProblem(problems[0])).toBe(`${hidden}: ignored, because ${used} exists too`);
});

test("an untouched template in the home hides nothing", async () => {
  await using box = new Sandbox({ git: false });
  box.write(".rimz/config.toml", template("config"));
  box.write(".config/rimz/config.toml", placement("tab"));
  expect(loadConfig(box.env)).toMatchObject({ config: { "agents.placement": "tab" }, problems: [] });
});

test("a link from one place to the other is one file", async () => {
  await using box = new Sandbox({ git: false });
  box.write(".config/rimz/config.toml", placement("tab"));
  symlinkSync(".config/rimz", join(box.home, ".rimz"));
  expect(loadConfig(box.env)).toMatchObject({ config: { "agents.placement": "tab" }, problems: [] });
});

test.each([
  ["not valid TOML", (path) => writeFileSync(path, `${placement("tab")}oops\n`)],
  ["not UTF-8", (path) => writeFileSync(path, `\uFEFF${placement("tab")}`, "utf16le")],
  ["not UTF-8", (path) => writeFileSync(path, `# café\n${placement("tab")}`, "latin1")],
  ["not a regular file", (path) => mkdirSync(path)],
  ["not a regular file", (path) => Bun.spawnSync(["mkfifo", path])],
  ["a link to a file that does not exist", (path) => symlinkSync("gone", path)],
  ["cannot be read (ELOOP)", (path) => symlinkSync(path, path)],
  [
    "larger than the limit",
    (path) => {
      writeFileSync(path, "");
      truncateSync(path, 2 ** 32);
    },
  ],
])("a file reported as %p falls back to defaults, and the others are still read", async (message, make) => {
  await using box = new Sandbox({ git: false });
  box.write(".rimz/theme.toml", "[theme.display]\nmax_cols = 40\n");
  const file = join(box.home, ".rimz/config.toml");
  make(file);
  const { config, problems } = loadConfig(box.env);
  expect(config).toEqual({ ...DEFAULT_CONFIG, "theme.display.max_cols": 40 });
  expect(problems).toMatchObject([{ severity: "error", file, message: expect.stringContaining(message) }]);
});

test("a relative RIMZ_HOME is one problem, not an exception", () => {
  expect(loadConfig({ RIMZ_HOME: "here" })).toMatchObject({
    config: DEFAULT_CONFIG,
    problems: [{ severity: "error", fix: "set it to an absolute path" }],
  });
});

test("loading does not bring in the TOML editor", async () => {
  const entrypoints = [join(import.meta.dir, "../../src/config/load.ts")];
  const { metafile } = await Bun.build({ entrypoints, target: "bun", metafile: true });
  const inputs = Object.keys(metafile.inputs).join("\n");
  expect(inputs).toContain("smol-toml");
  expect(inputs).not.toContain("toml-patch");
});
