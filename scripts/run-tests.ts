// Runs the tests in two passes, the real agent CLIs with no network but loopback, and adds up the results.
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { installPackage } from "../test/rig/install.ts";
import { loopbackOnly } from "../test/rig/network.ts";
import { CHECKOUT, Sandbox } from "../test/rig/sandbox.ts";

const TIMEOUT_MS = 120_000;
const SUITES = ["unit", "scenario", "package", "real"].map((name) => join(CHECKOUT, "test", name));

const words = process.argv.slice(2);
const firstFlag = words.findIndex((word) => word.startsWith("-"));
const flags = firstFlag < 0 ? [] : words.splice(firstFlag);
if (flags.some((word) => /^test\//.test(word))) {
  console.error("error: a path follows a flag, which would run every test\n  put the paths first");
  process.exit(2);
}
const total = { passed: 0, failed: 0, skipped: 0 };

function testFiles(path: string): string[] {
  if (!existsSync(path)) return [];
  if (statSync(path).isFile()) return [path];
  const files = [...new Bun.Glob("**/*.test.ts").scanSync(path)].filter((file) => !file.includes("node_modules/"));
  return files.sort().map((file) => join(path, file));
}

function chosenFiles(word: string): string[] {
  const files = testFiles(resolve(process.env.INIT_CWD ?? ".", word));
  if (files.length > 0) return files;
  console.error(`error: no tests in ${word}\n  name a file or a directory under test/`);
  process.exit(2);
}

/** Lets `installPackage` work with no network. */
async function fillNpmCache(): Promise<void> {
  await using sandbox = new Sandbox({ git: false });
  await installPackage(sandbox, "tarball").catch((error) => console.warn(`warning: ${error.message}`));
}

function run(files: string[], prefix: string[]): void {
  const scratch = mkdtempSync(join(tmpdir(), "rimz-results-"));
  const report = join(scratch, "junit.xml");
  const options = [`--timeout=${TIMEOUT_MS}`, "--reporter=junit", `--reporter-outfile=${report}`, ...flags];
  const { success } = Bun.spawnSync([...prefix, process.execPath, "test", ...options, ...files], {
    cwd: CHECKOUT,
    stdio: ["ignore", "inherit", "inherit"],
  });
  const summary = existsSync(report) ? readFileSync(report, "utf8").match(/<testsuites [^>]*>/)?.[0] : undefined;
  rmSync(scratch, { recursive: true });
  const count = (name: string): number => Number(summary?.match(` ${name}="(\\d+)"`)?.[1] ?? 0);
  total.passed += count("tests") - count("failures") - count("skipped");
  total.skipped += count("skipped");
  // A crash, or a file that does not load, is in no report.
  total.failed += Math.max(count("failures"), success ? 0 : 1);
}

const files = [...new Set(words.length > 0 ? words.flatMap(chosenFiles) : SUITES.flatMap(testFiles))];
const real = files.filter((file) => file.startsWith(join(CHECKOUT, "test/real/")));
const others = files.filter((file) => !real.includes(file));
if (others.length > 0) run(others, []);
if (real.length > 0) {
  const prefix = loopbackOnly();
  if (prefix) await fillNpmCache();
  else
    console.warn("warning: no network namespace here (it needs Linux, unshare and ip), so test/real keeps the network");
  run(real, prefix ?? []);
}

const forbiddenSkips = Boolean(process.env.RIMZ_TEST_STRICT) && total.skipped > 0;
if (forbiddenSkips) console.error("error: under RIMZ_TEST_STRICT no test may be skipped");
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exit(total.failed > 0 || forbiddenSkips ? 1 : 0);
