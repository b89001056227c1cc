import { existsSync } from "node:fs";
import { join } from "node:path";
import { isNewerBuild } from "../os/build.ts";
import { readText } from "../os/files.ts";
import { isRunning, type ProcessId } from "../os/process.ts";
import type { Hello } from "../rpc/protocol.ts";

/** Which build serves a room. Only the holder of the server's lock writes it, and every build must be able to read it. */
export interface Succession {
  /** The last build that started. */
  current?: Hello | undefined;
  /** Its server left because the room had ended. */
  isClosed?: boolean | undefined;
  next?: Handover | undefined;
}

export interface Handover {
  to: Hello;
  /** `offered` while the old server makes way, and `tried` from then until the new one has started. */
  stage: "offered" | "tried";
  by: ProcessId;
  at: number;
  /** Why it failed, if it lived to say so. */
  reason?: string | undefined;
}

/** A build that did not start here. It is not tried again until `rimz reload` removes this. */
export interface Failure {
  executable: string;
  reason: string;
}

/** A build that takes longer to start has failed. */
export const TRIAL_MS = 60_000;
/** Covers the moment between the old server's exit and the trial, in which every waiting caller would start a server. */
const RELAY_MS = 1000;

export function successionPaths(state: string) {
  return {
    record: join(state, "server.builds"),
    failure: join(state, "server.failure"),
    /** A link to the current build, for the restart loop. */
    executable: join(state, "server.current"),
    /** The store as it was before the migrations of a build that has yet to start. */
    snapshot: join(state, "room.db.before"),
  };
}

export function readSuccession(state: string): Succession {
  return readJson(successionPaths(state).record) ?? {};
}

export function readFailure(state: string): Failure | undefined {
  return readJson(successionPaths(state).failure);
}

/** The handover that a live process is carrying out. Callers wait for it, however patient they otherwise are. */
export function handoverUnderWay(state: string): Handover | undefined {
  const { next } = readSuccession(state);
  const age = Math.abs(Date.now() - (next?.at ?? 0));
  if (!next || age > 2 * TRIAL_MS) return undefined;
  return isRunning(next.by) || (next.stage === "offered" && age < RELAY_MS) ? next : undefined;
}

/** The build that is to serve, whichever was started: the newest that exists and has not failed. */
export function chooseBuild(
  started: Hello,
  { current, isClosed, next }: Succession,
  failure: Failure | undefined,
  exists: (executable: string) => boolean = existsSync,
): Hello {
  const hasFailed = (build: Hello): boolean => build.executable === failure?.executable;
  // A room that has ended opens on whichever build is installed, so that a user can go back to an older one.
  const rivals = [isClosed && !hasFailed(started) ? undefined : current, next?.to];
  const usable = [started, ...rivals].filter((build): build is Hello => !!build && exists(build.executable));
  return (
    usable
      .filter((build) => !hasFailed(build))
      .reduce<Hello | undefined>(
        (best, each) => (best && !isNewerBuild(each.build, best.build) ? best : each),
        undefined,
      ) ?? started
  );
}

function readJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readText(path) ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}
