import type { Database } from "bun:sqlite";
import { type Checked, note, ok, warning } from "../os/doctor.ts";
import { formatAge, plural } from "../term/format.ts";
import type { Message } from "./message.ts";

const MOST_SHOWN = 10;

export function checkMessages(db: Database, since: number): Checked {
  const sql = `SELECT record FROM messages
    WHERE status IN ('timed_out', 'abandoned', 'errored') AND agent <> '' AND record ->> '$.updatedAt' > ? ORDER BY seq DESC`;
  const failed = db
    .query(sql)
    .values(since)
    .map(([record]): Message => JSON.parse(record as string));
  const shown = failed.slice(0, MOST_SHOWN);
  const findings = shown.map(({ id, address, status, error, updatedAt }) =>
    warning(
      `${id} to ${address} failed ${formatAge(Date.now() - updatedAt)} ago: ${error ?? status}`,
      `\`rimz message requeue ${id}\` sends it again; \`rimz doctor --clear\` dismisses this`,
    ),
  );
  if (failed.length > MOST_SHOWN) findings.push(note(`and ${plural(failed.length - MOST_SHOWN, "older one")}`));
  const rows = shown.map(({ id, address, status, error = null }) => ({ id, address, status, error }));
  return {
    findings: findings.length > 0 ? findings : [ok("no failed deliveries")],
    facts: { failed: failed.length, rows },
  };
}
