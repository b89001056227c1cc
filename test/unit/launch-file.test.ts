import { expect, test } from "bun:test";
import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { type Launch, runLaunchFile, writeLaunchFile } from "../../src/launch/launch-file.ts";
import { Sandbox } from "../rig/sandbox.ts";

function prepare(box: Sandbox, launch: Partial<Launch>) {
  const usual = { argv: ["true"], cwd: box.project, env: box.env, reports: true, ownsPane: false };
  const file = writeLaunchFile(join(box.home, "it's $a dir"), { ...usual, ...launch });
  return { file, run: (env = {}) => box.run(runLaunchFile(file, ["TMUX_PANE", "ABSENT"]), { env }) };
}

const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom(..."'\"\\$`!#~*?{}();&|<>=%- \n\t\r\x01\x1b\x7fé界🙂", "$(id)", "$0"),
    fc.constant("a"),
  ),
});

test("arguments, variables and the directory arrive exactly", async () => {
  await using box = new Sandbox({ git: false });
  const print = box.write("print", '#!/bin/sh\nprintf "%s\\0" "$PWD" "$VALUE" "$@"\n', 0o755);
  const property = fc.asyncProperty(
    fc.array(awkward),
    awkward,
    awkward,
    fc.boolean(),
    async (args, VALUE, name, reports) => {
      const cwd = join(box.project, `d${name}`);
      mkdirSync(cwd, { recursive: true });
      const { stdout } = await prepare(box, { argv: [print, ...args], cwd, env: { ...box.env, VALUE }, reports }).run();
      expect(stdout.split("\0").slice(0, -1)).toEqual([cwd, VALUE, ...args]);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

test("of the pane's environment only what describes the pane is kept", async () => {
  await using box = new Sandbox({ git: false });
  const env = { ...box.env, "not a name": "x", UID: "7" };
  const { stdout } = await prepare(box, { argv: ["env"], env }).run({ SECRET: "s", TMUX_PANE: "% 1" });
  expect(stdout).toContain("TMUX_PANE=% 1\n");
  expect(stdout).not.toMatch(/SECRET|ABSENT/);
});

test("the file is private, is gone before the program starts, and runs once", async () => {
  await using box = new Sandbox({ git: false });
  const { file, run } = prepare(box, { argv: ["ls", join(box.home, "it's $a dir")] });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await run()).toMatchObject({ exitCode: 0, stdout: "" });
  expect(existsSync(file)).toBe(false);
  expect((await run()).exitCode).not.toBe(0);
});

test.each([
  ["exit 0", 0, false],
  ["kill -TERM $$", 143, false],
  ["exit 3", 3, true],
  ["exit 255", 255, true],
  ["ulimit -c 0; kill -ABRT $$", 134, true],
])("after `%s` the exit code is %p, and the pane is held: %p", async (script, code, held) => {
  await using box = new Sandbox({ git: false });
  const { exitCode, stdout } = await prepare(box, { argv: ["sh", "-c", script], ownsPane: true }).run();
  expect([exitCode, stdout.includes(`sh exited with code ${code}. Press Enter`)]).toEqual([code, held]);
});
