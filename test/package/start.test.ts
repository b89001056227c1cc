import { expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { copyCheckout, npmEnvironment } from "../rig/install.ts";
import { Sandbox } from "../rig/sandbox.ts";

function freshCopy(sandbox: Sandbox) {
  delete sandbox.env.RIMZ_BUILDS;
  const checkout = copyCheckout(sandbox, "my app.v2");
  const env = npmEnvironment();
  const npm = (args: string[], cwd = checkout) => sandbox.run(["npm", "--silent", ...args], { cwd, env });
  const has = (name: string) => existsSync(join(checkout, "node_modules", name));
  return { checkout, npm, has };
}

test("npm start installs the production dependencies once, and runs the command", async () => {
  await using sandbox = new Sandbox();
  const { checkout, npm, has } = freshCopy(sandbox);
  const installedAt = () => statSync(join(checkout, "node_modules/.package-lock.json")).ctimeMs;

  expect(await npm(["start", "--", "ping"])).toEqual({ exitCode: 0, stdout: "ok\n", stderr: "" });
  expect(has("knip")).toBe(false);
  const first = installedAt();
  expect(await npm(["start", "--", "ping", "--no-such-flag"])).toMatchObject({ exitCode: 2 });
  expect(installedAt()).toBe(first);
});

test("npm start follows the lockfile, and keeps a developer's tools", async () => {
  await using sandbox = new Sandbox();
  const { checkout, npm, has } = freshCopy(sandbox);
  expect(await npm(["ci", "--ignore-scripts", "--no-audit"])).toMatchObject({ exitCode: 0 });
  const files = ["package.json", "package-lock.json"].map((name) => join(checkout, name));
  const pulled = files.map((file) => [file, sandbox.read(file)] as const);
  expect(await npm(["uninstall", "--ignore-scripts", "--no-audit", "commander"])).toMatchObject({ exitCode: 0 });
  expect(has("commander")).toBe(false);
  for (const [file, text] of pulled) sandbox.write(file, text);

  expect(await npm(["start", "--", "ping"])).toEqual({ exitCode: 0, stdout: "ok\n", stderr: "" });
  expect(has("knip")).toBe(true);
  for (const [file, text] of pulled) expect(sandbox.read(file)).toBe(text);
});

test("rimz gets the user's directory, arguments and environment, and nothing of npm's", async () => {
  await using sandbox = new Sandbox();
  const { checkout, npm } = freshCopy(sandbox);
  const show = "console.log(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env }))";
  sandbox.write(join(checkout, "src/cli/main.ts"), show);
  const start = async (...args: string[]) =>
    JSON.parse((await npm(["--prefix", checkout, "start", "--", ...args], sandbox.project)).stdout);

  const seen = await start("it's $HOME", "", "--json");
  expect(seen).toMatchObject({ args: ["it's $HOME", "", "--json"], cwd: sandbox.project, env: sandbox.env });
  expect(Object.keys(seen.env).filter((name) => /^(npm_.*|INIT_CWD|NODE|COLOR|EDITOR)$/.test(name))).toEqual([]);
  expect((await start()).args).toEqual(["welcome"]);
});

test("a failed install shows npm's reason and a fix, off standard output", async () => {
  await using sandbox = new Sandbox();
  const env = { npm_config_offline: "true", npm_config_update_notifier: "false" };
  const result = await sandbox.run(["npm", "--silent", "start", "--", "ping"], { cwd: copyCheckout(sandbox), env });
  expect(result).toMatchObject({ exitCode: 1, stdout: "" });
  expect(result.stderr).toMatch(/ENOTCACHED.*run this again/s);
});
