import { readFileSync } from "node:fs";
import { errorCode } from "./errors.ts";
import type { Env } from "./paths.ts";
import { type ProcessInfo, processTable } from "./process-table.ts";

export type ProcessId = Pick<ProcessInfo, "pid" | "start">;

/** The cheap check, which cannot tell a reused pid. */
export function pidExists(pid: number): boolean {
  if (!(pid > 0)) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export function isRunning({ pid, start }: ProcessId): boolean {
  return processTable.info(pid)?.start === start;
}

/** The environment that a process was started with. Undefined once it has ended, and where there is no `/proc`. */
export function startingEnvironment(id: ProcessId): Env | undefined {
  try {
    const entries = readFileSync(`/proc/${id.pid}/environ`, "utf8").matchAll(/([^=\0]+)=([^\0]*)/g);
    return isRunning(id) ? Object.fromEntries(entries.map(([, name, value]) => [name, value])) : undefined;
  } catch {
    return undefined;
  }
}

/** The process itself, then its parent, and so on up. */
export function lineage(pid: number): ProcessInfo[] {
  const chain: ProcessInfo[] = [];
  for (let info = processTable.info(pid); info && info.pid > 1; info = processTable.info(info.parent)) chain.push(info);
  return chain;
}

/** A process and its descendants, parents first. Where `enter` says no, that whole branch is left out. */
export function processTree(pid: number, enter: (info: ProcessInfo) => boolean, limit = Infinity): ProcessInfo[] {
  const tree: ProcessInfo[] = [];
  const queue = [pid];
  for (const next of queue) {
    const info = processTable.info(next);
    if (!info || !enter(info)) continue;
    if (tree.push(info) >= limit) break;
    queue.push(...processTable.children(next));
  }
  return tree;
}

/** Asks processes to end, and kills those that have not after `graceMs`. Gives the ones that outlive even that. */
export async function endProcesses(processes: ProcessId[], graceMs: number): Promise<ProcessId[]> {
  let left = processes;
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    for (const { pid } of left.filter(isRunning)) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just ended, or belongs to another user and is reported below.
      }
    }
    for (
      const deadline = Date.now() + graceMs;
      left.length > 0 && Date.now() < deadline;
      left = left.filter(isRunning)
    ) {
      await Bun.sleep(10);
    }
  }
  return left;
}
