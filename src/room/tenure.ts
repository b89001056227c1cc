import { existsSync, readlinkSync, writeFileSync as touch } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import { buildExecutable, isNewerBuild, thisBuild } from "../os/build.ts";
import { errorMessage } from "../os/errors.ts";
import { ifPresent, removeFile } from "../os/files.ts";
import { takeLock } from "../os/lock.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import { processTable } from "../os/process-table.ts";
import { replaceProcess } from "../os/run.ts";
import type { Hello } from "../rpc/protocol.ts";
import { restoreSnapshot, takeSnapshot } from "../store/snapshot.ts";
import type { Schema } from "../store/store.ts";
import { roomPaths } from "./paths.ts";
import { replaceLink } from "./shell-path.ts";
import {
  chooseBuild,
  type Handover,
  handoverUnderWay,
  readFailure,
  readSuccession,
  type Succession,
  successionPaths,
  TRIAL_MS,
} from "./succession.ts";

const LOCK_TRIES = 25;

// Outside the process, since a build may hang in a way that stops its own timers. It ends with the trial.
const WATCHDOG = `(n=0
while kill -0 "$1" && grep -q '"stage":"tried"' "$2"; do
  [ $((n += 1)) -le $(($3 * 5)) ] || kill -9 "$1"
  sleep 0.2
done) >/dev/null 2>&1 &`;

/**
 * One process's term as a room's server. A build that has not served the room before is on trial until it has started.
 * The next process to get the lock undoes a trial that did not end, so it does not matter how the build failed.
 */
export class Tenure {
  readonly hello: Hello = { build: thisBuild, executable: buildExecutable() };
  /** A newer build waits for this one to go. */
  isLeaving = false;
  private readonly paths: ReturnType<typeof successionPaths>;
  private succession: Succession;

  /** Undefined where another process has the room. Where another build is to serve, this process becomes that build. */
  static begin(state: string, env: Env): Tenure | undefined {
    const triedBy = (): number | undefined => {
      const handover = handoverUnderWay(state);
      return handover?.stage === "tried" ? handover.by.pid : undefined;
    };
    const isRivalTried = (): boolean => (triedBy() ?? process.pid) !== process.pid;
    if (isRivalTried()) return undefined;
    let lock = takeLock(roomPaths(state).lock);
    // The lock was free for a moment while the process changed builds. Whoever took it is about to leave.
    for (let tries = 0; !lock && triedBy() === process.pid && tries < LOCK_TRIES; tries++) {
      lock = takeLock(roomPaths(state).lock);
    }
    if (!lock || isRivalTried()) return undefined;
    const tenure = new Tenure(state, lock);
    if (triedBy() !== process.pid) tenure.choose(env);
    return tenure;
  }

  private constructor(
    private readonly state: string,
    private readonly lock: { close(): void },
  ) {
    this.paths = successionPaths(state);
    this.succession = readSuccession(state);
    hold(this.hello);
  }

  get isOnTrial(): boolean {
    return this.succession.next?.stage === "tried";
  }

  /** Whether the last build that started is there to take the room back. */
  get hasFallback(): boolean {
    const { current } = this.succession;
    return this.isOnTrial && current !== undefined && existsSync(current.executable);
  }

  /** Comes before the store is opened. True if a failure from here on puts the store back as it is now. */
  guardStore(schemas: readonly Schema[]): boolean {
    return this.isOnTrial && takeSnapshot(roomPaths(this.state).database, this.paths.snapshot, schemas);
  }

  confirm(): void {
    const { current, next } = this.succession;
    const link = this.paths.executable;
    if (ifPresent(() => readlinkSync(link)) !== this.hello.executable) replaceLink(link, this.hello.executable);
    const now = { current: this.hello, ...(this.isLeaving && { next }) };
    if (!Bun.deepEquals(this.succession, now)) this.write(now);
    removeFile(this.paths.snapshot);
    if (readFailure(this.state)?.executable === this.hello.executable) removeFile(this.paths.failure);
    if (current && current.executable !== this.hello.executable) removeFile(holdPath(current));
  }

  /** For `rimz reload` to show. */
  noteFailure(error: unknown): void {
    const { next } = this.succession;
    if (next?.stage === "tried") this.write({ ...this.succession, next: { ...next, reason: errorMessage(error) } });
  }

  /** Ends a trial that did not succeed. */
  revert(): void {
    const { next, ...rest } = this.succession;
    if (next?.stage !== "tried") return;
    const reason = next.reason ?? `it ended, or took over ${TRIAL_MS / 1000} s, before it had started`;
    log(`${next.to.executable} did not start: ${reason}`);
    restoreSnapshot(roomPaths(this.state).database, this.paths.snapshot);
    writeFileSync(this.paths.failure, JSON.stringify({ executable: next.to.executable, reason }), { mode: 0o600 });
    this.write(rest);
  }

  /** Whether to answer a caller. One of a newer build that has not failed here is named as the successor instead. */
  admit(caller: Hello): boolean {
    if (this.isLeaving) return false;
    if (!isNewerBuild(caller.build, thisBuild)) return true;
    // A caller in a container can reach the socket with a build that we cannot.
    if (readFailure(this.state)?.executable === caller.executable || !existsSync(caller.executable)) return true;
    if (this.isOnTrial) return false;
    try {
      this.write({ ...this.succession, next: handover(caller, "offered") });
      this.isLeaving = true;
    } catch (error) {
      log("could not make way for a newer build", error);
    }
    return !this.isLeaving;
  }

  end(): void {
    const { current, next } = this.succession;
    try {
      if (current && !next && existsSync(this.state)) this.write({ current, isClosed: true });
    } catch (error) {
      log("could not note the room's end", error);
    }
    this.lock.close();
  }

  private choose(env: Env): void {
    this.revert();
    const { current } = this.succession;
    const chosen = chooseBuild(this.hello, this.succession, readFailure(this.state));
    if (current && chosen.executable !== current.executable) {
      removeFile(this.paths.snapshot);
      this.write({ ...this.succession, next: handover(chosen, "tried") });
      hold(current);
      const watched = [process.pid, this.paths.record, TRIAL_MS / 1000].map(String);
      Bun.spawnSync(["/bin/sh", "-c", WATCHDOG, "rimz-watchdog", ...watched], { stdout: "ignore", stderr: "ignore" });
    }
    if (chosen === this.hello) return;
    this.lock.close();
    replaceProcess([chosen.executable, "serve", this.state], env);
  }

  private write(succession: Succession): void {
    // Only a trial's record has to outlast a power cut, and a room's first start must not wait for the disk.
    const fsync = this.isOnTrial || succession.next?.stage === "tried";
    const text = JSON.stringify(succession);
    writeFileSync(this.paths.record, text, { mode: 0o600, fsync });
    this.succession = succession;
  }
}

function handover(to: Hello, stage: Handover["stage"]): Handover {
  return { to, stage, by: { pid: process.pid, start: processTable.info(process.pid)?.start ?? "" }, at: Date.now() };
}

/** Keeps the launcher from sweeping a build away while the restart loop may still run it. */
function hold(build: Hello): void {
  ifPresent(() => touch(holdPath(build), ""));
}

function holdPath({ executable }: Hello): string {
  return join(dirname(executable), `held.${process.ppid}`);
}
