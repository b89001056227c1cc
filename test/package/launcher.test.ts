import { describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { copyCheckout } from "../rig/install.ts";
import { CHECKOUT, Sandbox } from "../rig/sandbox.ts";
import { until } from "../rig/wait.ts";

/** Makes the sandbox's `rimz` a copy of the package whose whole program prints one expression. */
function tinyPackage(sandbox: Sandbox, name = "my app.v2") {
  delete sandbox.env.RIMZ_BUILDS;
  const root = copyCheckout(sandbox, name);
  fs.symlinkSync(join(CHECKOUT, "node_modules"), join(root, "node_modules"));
  sandbox.rimz = join(root, "bin/rimz");
  const main = join(root, "src/cli/main.ts");
  const print = (expression: string) => sandbox.write(main, `console.log(${expression});\n`);
  print('"one"');
  return { root, main, print };
}

const buildsOf = (sandbox: Sandbox) => join(sandbox.home, ".rimz/builds");
const run = async (sandbox: Sandbox) => (await sandbox.ok([])).trim();

function builds(sandbox: Sandbox): string[] {
  const names = fs.existsSync(buildsOf(sandbox)) ? fs.readdirSync(buildsOf(sandbox)).sort() : [];
  return names.filter((name) => name.startsWith("build-")).map((name) => join(buildsOf(sandbox), name));
}

/** Starts a first run, and gives it once its compile is under way. */
async function startCompile(sandbox: Sandbox) {
  const child = Bun.spawn([sandbox.rimz], { env: sandbox.env, detached: true, stdout: "ignore" });
  await until("the compile to start", () => builds(sandbox).length, { every: 1 });
  return child;
}

function passADay(sandbox: Sandbox): void {
  const then = new Date(Date.now() - 86_400_000);
  const marks = [join(buildsOf(sandbox), "sweep-due"), ...builds(sandbox).map((build) => join(build, "retired"))];
  for (const mark of marks.filter(fs.existsSync)) fs.utimesSync(mark, then, then);
}

describe("no stale build runs", () => {
  test("after an edit that keeps the file's size and modification time", async () => {
    await using sandbox = new Sandbox();
    const { main, print } = tinyPackage(sandbox);
    fs.utimesSync(main, 1, 1);
    expect(await run(sandbox)).toBe("one");
    print('"two"');
    fs.utimesSync(main, 1, 1);
    expect(await run(sandbox)).toBe("two");
  });

  test("after a file is deleted", async () => {
    await using sandbox = new Sandbox();
    const { root, print } = tinyPackage(sandbox);
    const word = sandbox.write(join(root, "src/cli/word.ts"), "export default 7");
    print('require("./word.ts").default');
    expect(await run(sandbox)).toBe("7");
    fs.rmSync(word);
    const result = await sandbox.cli([]);
    expect(result).toMatchObject({ exitCode: 1, stdout: "" });
    expect(result.stderr).toMatch(/main\.ts:1: .*word\.ts.*mend that source/s);
  });

  test("after an edit during the compile", async () => {
    await using sandbox = new Sandbox();
    const { print } = tinyPackage(sandbox);
    const first = await startCompile(sandbox);
    const output = () => builds(sandbox).some((build) => fs.readdirSync(build).some((name) => name !== "stamp"));
    await until("the sources to have been read", output, { every: 1 });
    print('"two"');
    await first.exited;
    expect(await run(sandbox)).toBe("two");
  });

  test("after an older package is moved into its place", async () => {
    await using sandbox = new Sandbox();
    const older = tinyPackage(sandbox, "older");
    older.print('"older"');
    const { root } = tinyPackage(sandbox);
    expect(await run(sandbox)).toBe("one");
    fs.renameSync(root, `${root}.away`);
    fs.renameSync(older.root, root);
    expect(await run(sandbox)).toBe("older");
  });
});

test("ten first runs at once compile once", async () => {
  await using sandbox = new Sandbox();
  tinyPackage(sandbox);
  expect(await Promise.all(Array.from({ length: 10 }, () => run(sandbox)))).toEqual(Array(10).fill("one"));
  expect(builds(sandbox)).toHaveLength(1);
});

test("a later run starts no compiler", async () => {
  await using sandbox = new Sandbox();
  const { root } = tinyPackage(sandbox);
  await run(sandbox);
  fs.unlinkSync(join(root, "node_modules"));
  expect(await run(sandbox)).toBe("one");
});

test("a killed compile blocks nothing and leaves nothing", async () => {
  await using sandbox = new Sandbox();
  tinyPackage(sandbox);
  const first = await startCompile(sandbox);
  process.kill(-first.pid, "SIGKILL");
  await first.exited;
  expect(await run(sandbox)).toBe("one");
  expect(builds(sandbox)).toHaveLength(1);
});

test("nothing is written in the package, so it may be read-only", async () => {
  await using sandbox = new Sandbox();
  const { root } = tinyPackage(sandbox);
  await sandbox.run(["chmod", "-R", "a-w", root]);
  const before = sandbox.write("before", "");
  const result = await sandbox.cli([], { cwd: root });
  const written = await sandbox.run(["find", root, "-newer", before]);
  await sandbox.run(["chmod", "-R", "u+w", root]);
  expect([result.stdout, written.stdout]).toEqual(["one\n", ""]);
});

describe("the sweep", () => {
  test("leaves a superseded build for a moment, then removes it with no compile to prompt it", async () => {
    await using sandbox = new Sandbox();
    const { print } = tinyPackage(sandbox);
    await run(sandbox);
    print('"two"');
    await run(sandbox);
    const both = builds(sandbox);
    expect(both).toHaveLength(2);
    passADay(sandbox);
    expect(await run(sandbox)).toBe("two");
    expect(builds(sandbox)).toEqual(both.slice(1));
  });

  test("leaves a held build while its holder lives", async () => {
    await using sandbox = new Sandbox();
    const { print } = tinyPackage(sandbox);
    print("process.execPath");
    const program = await run(sandbox);
    const holder = Bun.spawn(["cat"], { env: sandbox.env, stdin: "pipe" });
    sandbox.write(join(program, `../held.${holder.pid}`), "");
    print('"two"');
    await run(sandbox);
    passADay(sandbox);
    await run(sandbox);
    expect(fs.existsSync(program)).toBe(true);

    holder.kill();
    await holder.exited;
    passADay(sandbox);
    await run(sandbox);
    expect(fs.existsSync(program)).toBe(false);
  });

  test("removes the build of a package that is gone, and not that of another package", async () => {
    await using sandbox = new Sandbox();
    const gone = tinyPackage(sandbox, "gone");
    await run(sandbox);
    tinyPackage(sandbox, "other");
    await run(sandbox);
    fs.rmSync(gone.root, { recursive: true });
    tinyPackage(sandbox);
    await run(sandbox);
    const all = builds(sandbox);
    passADay(sandbox);
    await run(sandbox);
    expect(builds(sandbox)).toEqual(all.slice(1));
    expect(fs.existsSync(join(buildsOf(sandbox), "by-source", gone.root))).toBe(false);
  });
});

test("a project's Bun settings do not reach our process, and the user's variables and umask do", async () => {
  await using sandbox = new Sandbox();
  const { print } = tinyPackage(sandbox);
  print(`process.umask().toString(8), process.env.FROM_FILE, process.env.BUN_OPTIONS, require("shlex").quote("q")`);
  const preload = sandbox.write("preload.ts", 'console.log("preloaded"); export const quote = () => "replaced";');
  for (const directory of [sandbox.home, sandbox.project]) {
    sandbox.write(join(directory, ".env"), "FROM_FILE=yes");
    sandbox.write(join(directory, "bunfig.toml"), `preload = ["${preload}"]`);
    sandbox.write(join(directory, "tsconfig.json"), `{ "compilerOptions": { "paths": { "shlex": ["${preload}"] } } }`);
  }
  const env = { BUN_OPTIONS: `--preload=${preload}`, BUN_BE_BUN: "1" };
  const result = await sandbox.run(["sh", "-c", 'umask 027; exec "$0"', sandbox.rimz], { env });
  expect(result).toEqual({ exitCode: 0, stdout: `27 undefined ${env.BUN_OPTIONS} q\n`, stderr: "" });
});

describe("the cause and the fix are named", () => {
  async function failure(sandbox: Sandbox, env = {}): Promise<string> {
    const result = await sandbox.cli([], { env });
    expect(result).toMatchObject({ exitCode: 1, stdout: "" });
    return result.stderr;
  }

  test("where Bun or a dependency is missing", async () => {
    await using sandbox = new Sandbox();
    const { root, print } = tinyPackage(sandbox);
    print('require("shlex")');
    fs.unlinkSync(join(root, "node_modules"));
    expect(await failure(sandbox)).toMatch(/Bun.*not installed.*\n {2}run `npm install.*my app\.v2/);
    fs.mkdirSync(join(root, "node_modules"));
    fs.symlinkSync(join(CHECKOUT, "node_modules/@oven"), join(root, "node_modules/@oven"));
    expect(await failure(sandbox)).toMatch(/not installed: shlex\n {2}run `npm install.*my app\.v2/);
  });

  test("where the home is relative or cannot be written", async () => {
    await using sandbox = new Sandbox();
    tinyPackage(sandbox);
    expect(await failure(sandbox, { RIMZ_HOME: "state" })).toMatch(/RIMZ_HOME is the relative path state\n {2}set it/);
    expect(await failure(sandbox, { RIMZ_HOME: sandbox.write("file", "") })).toMatch(/cannot compile.*\n {2}check/);
  });
});
