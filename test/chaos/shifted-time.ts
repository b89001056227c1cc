// Compiled into the chaos test's copy of RimZ in place of `node:fs`. See clock.ts.
import * as fs from "node:fs";

export * from "node:fs";

const RealDate = Date;
const { HOME } = process.env;
/** A count, and then each jump's real time and the offset from then on. The compiler has no home, and no jumps. */
const jumps = HOME ? new Float64Array(Bun.mmap(`${HOME}/../clock`).buffer) : [0];

function shifted(real: number): number {
  for (let jump = jumps[0]; jump > 0; jump--) if (real >= jumps[2 * jump - 1]) return real + jumps[2 * jump];
  return real;
}

// The scripted agent reads the clock only to time its `[[work]]`, which a jump must not stretch.
const now = process.argv.includes("scripted-agent") ? RealDate.now : (): number => shifted(RealDate.now());
globalThis.Date = new Proxy(RealDate, {
  get: (target, key) => (key === "now" ? now : target[key]),
  construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now()]),
});

function shifting(stat: (...args) => fs.Stats | undefined) {
  return (...args) => {
    const stats = stat(...args);
    if (typeof stats?.mtimeMs === "number") stats.mtimeMs = shifted(stats.mtimeMs);
    return stats;
  };
}

export const statSync = shifting(fs.statSync);
export const lstatSync = shifting(fs.lstatSync);
export const fstatSync = shifting(fs.fstatSync);
