// usage: node install.mjs DIRECTORY [--dev]    Installs what DIRECTORY's lockfile names, unless it is there already.
// Runs on Node, because Bun is among the things that it installs.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [directory, flag] = process.argv.slice(2);

function packagesIn(lockfile) {
  const file = join(directory, lockfile);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8").trim()).packages : {};
}

// npm writes this file last, so an install that was cut short does not count.
const installed = packagesIn("node_modules/.package-lock.json");
// npm would remove a developer's tools if it were told to omit them.
const dev = flag === "--dev" || Object.values(installed).some((entry) => entry.dev);

function isNeeded(path, entry) {
  if (path === "" || ((entry.dev || entry.devOptional) && !dev)) return false;
  if (!entry.optional) return true;
  // Of the optional packages, those with this machine's binaries. Bun runs only with glibc.
  return entry.os?.includes(process.platform) && entry.cpu?.includes(process.arch) && !path.includes("musl");
}

const complete = Object.entries(packagesIn("package-lock.json"))
  .filter(([path, entry]) => isNeeded(path, entry))
  .every(([path, entry]) => installed[path]?.version === entry.version && existsSync(join(directory, path)));

if (!complete) {
  if (process.stderr.isTTY) console.error(`Installing the dependencies of ${directory}…`);
  // `npm ci` starts from nothing, and would also delete the builds that tests keep in node_modules.
  const verb = Object.keys(installed).length === 0 ? ["ci"] : ["install", "--no-save"];
  const scope = [dev ? "--include=dev" : "--omit=dev", "--include=optional"];
  const quiet = ["--no-audit", "--no-fund", "--no-engine-strict", "--loglevel=error"];
  const npm = spawnSync("npm", [...verb, ...scope, "--ignore-scripts", ...quiet], {
    cwd: directory,
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
  if (npm.status !== 0) {
    console.error(npm.error?.message ?? `${npm.stdout}${npm.stderr}`);
    console.error(`error: npm could not install the dependencies of ${directory}`);
    console.error("  check that npm reaches its registry and can write there, then run this again");
    process.exit(1);
  }
}
