import { closeSync, openSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { errorCode } from "./errors.ts";
import { ifPresent, listDirectory } from "./files.ts";
import type { Env } from "./paths.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The group in the foreground of this process's terminal; below 1 without a terminal. */
  foreground: number;
  /** With the pid, this tells a process from a later one that has its number. */
  start: string;
}

interface ProcessTable {
  /** Undefined for a process that has ended, reaped or not. */
  info(pid: number): ProcessInfo | undefined;
  children(pid: number): number[];
  argv(pid: number): string[];
  /** These two are undefined where the system does not tell. */
  env(pid: number): Env | undefined;
  cwd(pid: number): string | undefined;
}

function readProc(path: string, read = (file: string): string => readFileSync(file, "utf8")): string {
  try {
    return ifPresent(() => read(`/proc/${path}`)) ?? "";
  } catch (error) {
    if (errorCode(error) === "EACCES" || errorCode(error) === "EPERM") return "";
    throw error;
  }
}

// Read each second, and `readFileSync` would allocate 256 KB each time.
const statBuffer = Buffer.allocUnsafe(1024);

function readStat(path: string): string {
  const fd = openSync(path, "r");
  try {
    return statBuffer.toString("latin1", 0, readSync(fd, statBuffer));
  } finally {
    closeSync(fd);
  }
}

const linux: ProcessTable = {
  info(pid) {
    const stat = readProc(`${pid}/stat`, readStat);
    // The command's name comes first and may hold spaces and brackets.
    const [state, parent, group, , , foreground, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!stat || state === "Z") return undefined;
    return { pid, parent: Number(parent), group: Number(group), foreground: Number(foreground), start: rest[13] ?? "" };
  },
  children: (pid) =>
    listDirectory(`/proc/${pid}/task`).flatMap((thread) =>
      readProc(`${pid}/task/${thread}/children`).split(" ").filter(Boolean).map(Number),
    ),
  argv: (pid) => readProc(`${pid}/cmdline`).split("\0").filter(Boolean),
  cwd: (pid) => readProc(`${pid}/cwd`, (link) => readlinkSync(link)) || undefined,
  env(pid) {
    const entries = readProc(`${pid}/environ`).split("\0").filter(Boolean);
    return entries.length > 0 ? Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2))) : undefined;
  },
};

type PsRow = ProcessInfo & { argv: string[] };
let listing: Map<number, PsRow> | undefined;

/** One `ps` answers all the questions of one turn of the event loop. */
function psRows(): Map<number, PsRow> {
  if (listing) return listing;
  const ps = Bun.spawnSync(["/bin/ps", "-axww", "-o", "pid=,ppid=,pgid=,tpgid=,state=,lstart=,args="], {
    env: { LC_ALL: "C" },
  });
  listing = new Map();
  setImmediate(() => {
    listing = undefined;
  });
  for (const line of ps.stdout.toString().split("\n")) {
    const [pid, parent, group, foreground, state, ...rest] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) continue;
    const numbers = { pid: Number(pid), parent: Number(parent), group: Number(group), foreground: Number(foreground) };
    listing.set(numbers.pid, { ...numbers, start: rest.slice(0, 5).join(" "), argv: rest.slice(5) });
  }
  return listing;
}

export const psTable: ProcessTable = {
  info: (pid) => psRows().get(pid),
  children: (pid) => [...psRows().values()].filter((row) => row.parent === pid).map((row) => row.pid),
  argv: (pid) => psRows().get(pid)?.argv ?? [],
  env: () => undefined,
  cwd: () => undefined,
};

export const processTable: ProcessTable = process.platform === "linux" ? linux : psTable;
