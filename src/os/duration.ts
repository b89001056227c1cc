import { UserError } from "./errors.ts";

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const LONGEST_MS = 3650 * UNIT_MS.d;

/** Milliseconds for `90s`, `30m` or `1h30m`, and undefined for anything else. */
export function readDuration(text: string): number | undefined {
  const spelt = text.trim().toLowerCase();
  if (!/^(\d+[dhms])+$/.test(spelt)) return undefined;
  const parts = spelt.matchAll(/(\d+)(\w)/g);
  const ms = parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS], 0);
  return ms <= LONGEST_MS ? ms : undefined;
}

/** The value of a flag such as `--timeout`, which is never zero. */
export function parseDuration(text: string, flag: string): number {
  const ms = readDuration(text);
  if (ms) return ms;
  throw new UserError("usage", `${flag} takes a duration from 1s to 3650d, not '${text}'`, {
    fix: "give a whole number and a unit, as in 90s, 30m, 1h30m or 2d",
  });
}
