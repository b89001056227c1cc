import { closeSync, openSync, renameSync, statSync } from "node:fs";
import type { Env } from "../os/paths.ts";
import { roomPaths } from "./paths.ts";
import { successionPaths } from "./succession.ts";

// A killed server is back at once. One that keeps failing by itself is tried ever more slowly.
// A restart runs the last build that started here, which is how a new build that cannot is replaced.
const LOOP = `pause=0 build=$1
[ -x "$build" ] || build=$2
while [ -d "$3" ] && [ -x "$build" ]; do
  began=$(date +%s)
  "$build" serve "$3"
  case $? in 0) exit ;; 137 | 143) pause=0 ;; esac
  if [ -x "$2" ]; then build=$2; else build=$1; fi
  [ $(($(date +%s) - began)) -lt 10 ] || pause=0
  sleep "$pause.1"
  pause=$((pause < 15 ? pause * 2 + 1 : 30))
done`;

/** All that the server keeps of its starter's environment, so that it holds nobody's secrets. */
const KEPT = ["HOME", "PATH", "RIMZ_HOME", "XDG_RUNTIME_DIR"];
/**
 * The server mostly waits, and its work is in SQLite and system calls. Compiling its code would nearly double its
 * memory to save a fifth of its CPU under load, and Bun's timed collections would be most of its CPU at rest.
 */
const LIGHT_RUNTIME = { BUN_JSC_useJIT: "0", BUN_GC_TIMER_DISABLE: "1" };
const MAX_LOG_BYTES = 1 << 20;

export function withoutSecrets(env: Env): Env {
  return Object.fromEntries(KEPT.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** Starts a room's server under a shell loop that restarts it. If another holds the lock, both just exit. */
export function startServer(executable: string, state: string, env: Env): void {
  const path = roomPaths(state).log;
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
  const log = openSync(path, "a", 0o600);
  Bun.spawn(["/bin/sh", "-c", LOOP, "rimz-supervisor", executable, successionPaths(state).executable, state], {
    cwd: "/",
    env: { ...LIGHT_RUNTIME, ...withoutSecrets(env) },
    stdio: ["ignore", log, log],
    detached: true,
  }).unref();
  closeSync(log);
}
