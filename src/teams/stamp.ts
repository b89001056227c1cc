const MINUTE_MS = 60_000;
const calendars = new Map<string, Intl.DateTimeFormat>();

/** Minutes east of UTC. Loading a time zone's rules takes milliseconds, so the machine's own does without. */
function offsetAt(at: number, timeZone: string | undefined): number {
  if (timeZone === undefined) return -new Date(at).getTimezoneOffset();
  const options = { timeZone, dateStyle: "short", timeStyle: "medium" } as const;
  const calendar = calendars.getOrInsertComputed(timeZone, () => new Intl.DateTimeFormat("sv-SE", options));
  return Math.round((Date.parse(`${calendar.format(at).replace(" ", "T")}Z`) - at) / MINUTE_MS);
}

/** `2027-01-04T09:41:07+01:00`. */
export function formatStamp(at: number, zone: string | undefined): string {
  const offset = offsetAt(at, zone);
  const clock = new Date(at + offset * MINUTE_MS).toISOString().slice(0, 19);
  return `${clock}${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset) * MINUTE_MS).toISOString().slice(11, 16)}`;
}

/** A stamp with no offset, as a person might write one, is a time in `zone`. NaN where it is no time at all. */
export function readStamp(stamp: string, zone: string | undefined): number {
  const spelt = stamp.replace(" ", "T");
  if (/(Z|[+-]\d\d:\d\d)$/.test(spelt)) return Date.parse(spelt);
  const clock = Date.parse(`${spelt}Z`);
  if (Number.isNaN(clock)) return clock;
  return clock - offsetAt(clock - offsetAt(clock, zone) * MINUTE_MS, zone) * MINUTE_MS;
}
