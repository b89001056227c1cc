import { rmSync } from "node:fs";
import { join } from "node:path";
import { processTable } from "../../src/os/process-table.ts";
import { until } from "../rig/wait.ts";
import { type BusyRoom, RESIDENTS } from "./busy-room.ts";
import type { SmallDisk } from "./disk.ts";
import type { FaultName } from "./oracle.ts";
import type { Random } from "./random.ts";

interface Scene {
  room: BusyRoom;
  random: Random;
  disk: SmallDisk | undefined;
}

const JUMPS_MS = [5000, 90_000, 2 * 3_600_000];

function servers(room: BusyRoom): Promise<number[]> {
  return until("a server", () => (room.servers().length > 0 ? room.servers() : undefined), { timeout: 45_000 });
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // A server that lost the race for the lock has left by itself.
    }
  }
}

async function freeze(room: BusyRoom, ms: number): Promise<void> {
  const pids = await servers(room);
  signal(pids, "SIGSTOP");
  await Bun.sleep(ms);
  signal(pids, "SIGCONT");
}

/** Each ends when its cause is gone. The pauses are input: they spread a fault over what the room is doing. */
export const FAULTS: Record<FaultName, (scene: Scene) => unknown> = {
  async "kill-server"({ room, random }) {
    for (let left = random.between(1, 3); left > 0; left--) {
      signal(await servers(room), "SIGKILL");
      await Bun.sleep(random.between(50, 500));
    }
  },

  async "kill-supervisor"({ room }) {
    const pids = await servers(room);
    const supervisors = room.processes().filter((pid) => processTable.argv(pid).includes("rimz-supervisor"));
    signal([...supervisors, ...pids], "SIGKILL");
  },

  freeze: ({ room, random }) => freeze(room, random.between(500, 3000)),

  // For longer than a command waits to be greeted.
  "long-freeze": ({ room }) => freeze(room, 12_000),

  "delete-runtime": ({ room }) =>
    rmSync(join(room.env.XDG_RUNTIME_DIR, "rimz"), { recursive: true, force: true, maxRetries: 5 }),

  "clock-forwards": ({ room, random }) => room.clock.jump(random.pick(JUMPS_MS)),

  "clock-backwards": ({ room, random }) => room.clock.jump(-random.pick(JUMPS_MS)),

  async "full-disk"({ room, random, disk }) {
    // Again and again, as whatever fills a disk also takes each block that is freed.
    for (const end = room.elapsed + random.between(1000, 3000); room.elapsed < end; await Bun.sleep(10)) disk.fill();
    disk.free();
    // Reports were lost meanwhile. The scripted agent has no other source of its status, so it needs a new turn.
    for (const address of RESIDENTS) await room.ok(["message", "--steer", address, "[[say here]]"]);
  },

  async "kill-tmux"({ room }) {
    const pid = Number(await room.tmux("display-message", "-p", "#{pid}"));
    await room.tmux("has-session", "-t", "=own");
    signal([pid], "SIGKILL");
    await until("tmux to die", () => !processTable.info(pid));
    await room.reopen();
  },
};
