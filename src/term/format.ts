/** `950`, `9.5k`, `200k`, `1M`. */
export function formatCount(count: number): string {
  const scaled = (value: number): number => (value < 10 ? Math.round(value * 10) / 10 : Math.round(value));
  if (count >= 999_500) return `${scaled(count / 1e6)}M`;
  return count >= 1000 ? `${scaled(count / 1000)}k` : String(count);
}

/** `45s`, `12m`, `3h`, `2d`. */
export function formatAge(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** `17:30` for a time within a day, else `Jan 6, 17:30`. Within the next minutes, with its seconds. */
export function formatClock(at: number, now: number, timeZone: string | undefined): string {
  const distance = Math.abs(at - now);
  return new Date(at).toLocaleString("en-US", {
    ...{ timeZone, hourCycle: "h23", hour: "2-digit", minute: "2-digit" },
    ...(distance < 300_000 && { second: "2-digit" }),
    ...(distance >= 86_400_000 && { month: "short", day: "numeric" }),
  });
}

const calendars = new Map<string, Intl.DateTimeFormat>();

/** `2027-01-04 09:41`. Loading a time zone's rules takes milliseconds, so the machine's own does without. */
function wallClock(at: number, timeZone: string | undefined): string {
  if (timeZone === undefined)
    return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
  const options = { timeZone, dateStyle: "short", timeStyle: "short" } as const;
  return calendars.getOrInsertComputed(timeZone, () => new Intl.DateTimeFormat("sv-SE", options)).format(at);
}

/** A time in the past: `09:41` today, else `2027-01-04 09:41`. */
export function formatMoment(at: number, now: number, timeZone: string | undefined): string {
  const moment = wallClock(at, timeZone);
  return moment.startsWith(wallClock(now, timeZone).slice(0, 10)) ? moment.slice(11) : moment;
}

/** `950 B`, `9.5 KB`, `1.2 GB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "KB", "MB", "GB"][power]}`;
}

export function formatDollars(dollars: number): string {
  return `$${dollars.toFixed(2)}`;
}

export function plural(count: number, noun: string, several = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : several}`;
}
