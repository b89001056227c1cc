import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { ifPresent, listDirectory } from "../src/os/files.ts";
import { processTable } from "../src/os/process-table.ts";
import type { TestRoom } from "../test/rig/room.ts";
import { amount } from "./report.ts";
import type { Figure } from "./row.ts";
import { sum } from "./samples.ts";

const TICK_MS = 10;

function proc(path: string): string {
  return ifPresent(() => readFileSync(`/proc/${path}`, "utf8")) ?? "";
}

/**
 * Our processes by role, and tmux's server. Ours is whatever runs in the sandbox and is not an agent, the user's
 * shell or the user's tmux client, so that a new helper process is counted without being named here.
 */
export async function census(room: TestRoom): Promise<{ ours: Map<string, number[]>; tmux: number }> {
  const family = (pid: number): number[] => [pid, ...processTable.children(pid).flatMap(family)];
  const numbers = async (...args: string[]) => (await room.tmux(...args)).split("\n").map(Number);
  const [tmux] = await numbers("display-message", "-p", "#{pid}");
  const others = new Set([
    tmux,
    ...(await room.agents()).flatMap((agent) => (agent.pid === null ? [] : family(agent.pid))),
    ...(await numbers("display-message", "-p", "-t", await room.shell(), "#{pane_pid}")),
    ...(await numbers("list-clients", "-t", `=${room.session}`, "-F", "#{client_pid}")),
  ]);
  // With descendants, because the control client has an empty environment.
  const pids = [...new Set(room.processes().flatMap(family))].filter((pid) => !others.has(pid));
  return { ours: Map.groupBy(pids, roleOf), tmux };
}

function roleOf(pid: number): string {
  const [program = "", ...args] = processTable.argv(pid);
  if (args[0] === "serve") return "server";
  if (args.includes("rimz-supervisor")) return "supervisor";
  if (args.some((arg) => basename(arg).startsWith("launch-"))) return "launch shell";
  const name = basename(program);
  return { cat: "holder", tmux: "control client", rimz: `rimz ${args[0]}` }[name] ?? name;
}

/** Each group's share of one core, in percent, over the next `seconds`. */
export async function cpuShares(groups: Map<string, number[]>, seconds: number): Promise<Map<string, number>> {
  const clocks = [...groups].map(([role, pids]) => ({ role, read: cpuClock(pids) }));
  const before = clocks.map(({ read }) => read());
  const began = performance.now();
  let after = before;
  while (performance.now() - began < seconds * 1000) {
    await Bun.sleep(1000);
    after = clocks.map(({ read }) => read());
  }
  const elapsed = performance.now() - began;
  const gone = [...groups.values()].flat().find((pid) => !processTable.info(pid));
  if (gone) throw new Error(`process ${gone} ended while it was measured`);
  return new Map(clocks.map(({ role }, index) => [role, (100 * (after[index] - before[index])) / elapsed]));
}

/** Milliseconds on a CPU. A thread takes its schedstat along when it ends, so the last reading of each is kept. */
export function cpuClock(pids: number[]): () => number {
  const spent = new Map<string, number>();
  return () => {
    for (const pid of pids) {
      for (const thread of listDirectory(`/proc/${pid}/task`)) {
        const nanoseconds = Number.parseInt(proc(`${pid}/task/${thread}/schedstat`), 10);
        if (nanoseconds) spent.set(thread, nanoseconds / 1e6);
      }
      const [user, system] = proc(`${pid}/stat`).split(") ").at(-1)?.split(" ").slice(13, 15) ?? [];
      if (system) spent.set(`reaped by ${pid}`, (Number(user) + Number(system)) * TICK_MS);
    }
    return sum([...spent.values()]);
  };
}

/** In millions of bytes. */
export function pss(pids: number[]): number {
  return (sum(pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(proc(`${pid}/smaps_rollup`))?.[1]))) * 1024) / 1e6;
}

/** Largest first, without those under a hundredth of the whole. */
export function breakdown(shares: Map<string, number>, unit: Figure["unit"]): string {
  const least = sum([...shares.values()]) / 100;
  return [...shares]
    .filter(([, share]) => share > least)
    .sort((a, b) => b[1] - a[1])
    .map(([role, share]) => `${role} ${amount(share, unit).replace(" of a core", "")}`)
    .join(", ");
}
