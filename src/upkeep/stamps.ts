import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import { makeDirectory, readText, removeFile } from "../os/files.ts";

export const DAY_MS = 86_400_000;

/** One remembered time. It is a file, so that it can be read and set whatever state the server is in. */
export class Stamp {
  constructor(readonly path: string) {}

  read(): number | undefined {
    return Number(readText(this.path)) || undefined;
  }

  set(at = Date.now()): void {
    makeDirectory(dirname(this.path));
    writeFileSync(this.path, String(at), { mode: 0o600, fsync: false });
  }

  clear(): void {
    removeFile(this.path);
  }

  /** A time far in the future was set by a wrong clock, and must not put the work off until then. */
  isOlderThanADay(now = Date.now()): boolean {
    return Math.abs(now - (this.read() ?? 0)) >= DAY_MS;
  }
}

export function roomStamps(state: string) {
  const stamp = (name: string): Stamp => new Stamp(join(state, "upkeep", name));
  return {
    /** `doctor --clear`. */
    cleared: stamp("cleared"),
    swept: stamp("swept"),
    /** When the project's folder was first seen missing. */
    missing: stamp("missing"),
    /** A reset whose agents the server has yet to end. */
    reset: stamp("reset"),
  };
}
