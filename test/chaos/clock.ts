import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, type Sandbox } from "../rig/sandbox.ts";

const MAX_JUMPS = 10_000;

/**
 * A wall clock for one sandbox. The server drops its starter's environment, so nothing can be preloaded into it:
 * the sandbox gets a build of its own, from the same source and shifted-time.ts.
 *
 * In servers and commands, a jump moves `Date` and the times of the files written after it, such as the agents' reports.
 * Timers run on, as they do when a clock is set. tmux, Git and shell scripts keep the machine's time.
 */
export class Clock {
  private readonly jumps: Float64Array;
  private offset = 0;

  constructor(sandbox: Sandbox) {
    const file = sandbox.write("../clock", new Uint8Array(8 + 16 * MAX_JUMPS));
    this.jumps = new Float64Array(Bun.mmap(file).buffer);
    const copy = join(sandbox.directory, "package");
    for (const name of ["bin", "src", "package.json", "tsconfig.json"])
      cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true });
    symlinkSync(join(CHECKOUT, "node_modules"), join(copy, "node_modules"));
    const shifted = JSON.stringify(join(import.meta.dir, "shifted-time.ts"));
    for (const path of new Bun.Glob("src/**/*.ts").scanSync({ cwd: copy, absolute: true }))
      writeFileSync(path, readFileSync(path, "utf8").replace('from "node:fs"', `from ${shifted}`));
    sandbox.rimz = join(copy, "bin/rimz");
    sandbox.env.RIMZ_BUILDS = join(sandbox.directory, "builds");
  }

  jump(ms: number): void {
    this.offset += ms;
    this.jumps.set([Date.now(), this.offset], 2 * this.jumps[0] + 1);
    this.jumps[0]++;
  }
}
