import { readDuration } from "../os/duration.ts";
import { UserError } from "../os/errors.ts";

/** The time that `--schedule` means: a delay from now, or the next time that the zone's clock shows `HH:MM`. */
export function scheduledTime(text: string, now: number, zone: string | undefined): number {
  const delay = readDuration(text);
  if (delay) return now + delay;
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text.trim()) ?? [];
  const next = hour && Bun.cron.parse(`${Number(minute)} ${Number(hour)} * * *`, now, { tz: zone });
  if (next) return next.getTime();
  throw new UserError("usage", `'${text}' is neither a delay above zero nor a time of day`, {
    fix: "as in --schedule 45m or --schedule 17:30",
  });
}
