// Runs main.ts with no network but loopback, because it starts other people's programs.
import { join } from "node:path";
import { loopbackOnly } from "../test/rig/network.ts";

const prefix = loopbackOnly();
if (!prefix) {
  console.error("error: no network namespace here\n  install unshare and ip, and allow user namespaces");
  process.exit(1);
}
const argv = [...prefix, process.execPath, join(import.meta.dir, "main.ts"), ...process.argv.slice(2)];
process.exit(Bun.spawnSync(argv, { stdio: ["ignore", "inherit", "inherit"] }).exitCode ?? 1);
