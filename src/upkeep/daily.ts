import { dirname, join } from "node:path";
import { buildExecutable } from "../os/build.ts";
import { makeDirectory } from "../os/files.ts";
import { takeLock } from "../os/lock.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import { withoutSecrets } from "../room/supervisor.ts";
import { roomStamps, Stamp } from "./stamps.ts";

interface Parts {
  room: Pick<Room, "state" | "record" | "layout" | "environment">;
  settings: Pick<Settings, "config" | "problems">;
  env: Env;
}

/** A room that comes back from a reboot first restores its panes, which are what keeps its worktrees. */
const SETTLE_MS = 5 * 60_000;

/** Starts an open room's `gc` once a day. */
export class DailySweep {
  private openSince: number | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly sweep = (): void => spawnSweep(parts),
  ) {}

  consider(now = Date.now()): void {
    const { room, settings } = this.parts;
    this.openSince = room.layout && (this.openSince ?? now);
    if (this.openSince === undefined || now - this.openSince < SETTLE_MS) return;
    // A file that does not load may be the one that turns the sweep off.
    if (!settings.config["gc.auto"] || settings.problems.some(({ severity }) => severity === "error")) return;
    const { swept } = roomStamps(room.state);
    try {
      if (!swept.isOlderThanADay(now)) return;
      swept.set(now);
      this.sweep();
    } catch (error) {
      log("could not start the daily sweep", error);
    }
  }
}

/** In a process of its own, since it reads whole trees. */
function spawnSweep({ room, env }: Parts): void {
  Bun.spawn([buildExecutable(), "workspace", "daily-sweep", "--root", room.record.root], {
    cwd: "/",
    env: room.environment ?? withoutSecrets(env),
    stdio: ["ignore", 2, 2],
  }).unref();
}

/** True for one room's sweep a day, which then covers the whole machine. One that fails has had its turn too. */
export function claimMachineSweep(home: string): boolean {
  const swept = new Stamp(join(home, "cache", "swept"));
  makeDirectory(dirname(swept.path));
  const lock = takeLock(`${swept.path}.lock`);
  if (!lock) return false;
  const isDue = swept.isOlderThanADay();
  if (isDue) swept.set();
  lock.close();
  return isDue;
}
