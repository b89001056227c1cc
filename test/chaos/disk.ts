import { appendFileSync, readlinkSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../rig/sandbox.ts";

const SIZE = 128 << 20;
const TMPFS = 0x01021994;

/** The words that give a command mounts of its own. Undefined where this machine does not allow it. */
export function ownMounts(): string[] | undefined {
  const prefix = ["unshare", process.getuid?.() === 0 ? "-m" : "-rm"];
  return Bun.which("unshare") && Bun.spawnSync([...prefix, "true"]).success ? prefix : undefined;
}

/** Moves a sandbox's home, with its project and all of RimZ's state, onto a small disk that can be filled. */
export class SmallDisk {
  private readonly filler: string;

  constructor(private readonly sandbox: Sandbox) {
    if (readlinkSync("/proc/self/ns/mnt") === readlinkSync(`/proc/${process.ppid}/ns/mnt`))
      throw new Error("a small disk needs a mount namespace of its own");
    this.filler = join(sandbox.home, "filler");
    this.shell(`cp -a home copy && mount -t tmpfs -o size=${SIZE},mode=700 chaos home && cp -a copy/. home`);
  }

  /** Takes all the space that is left. */
  fill(): void {
    const { type, blocks, bsize, bavail } = statfsSync(this.sandbox.home);
    if (type !== TMPFS || blocks * bsize !== SIZE) throw new Error("the home is not on the small disk");
    try {
      if (bavail > 0) appendFileSync(this.filler, new Uint8Array(bavail * bsize));
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  }

  free(): void {
    rmSync(this.filler, { force: true });
  }

  [Symbol.dispose](): void {
    this.shell("umount -l home");
  }

  private shell(line: string): void {
    const { directory, env } = this.sandbox;
    const { success, stderr } = Bun.spawnSync(["sh", "-c", line], { cwd: directory, env });
    if (!success) throw new Error(`${line}: ${stderr}`);
  }
}
