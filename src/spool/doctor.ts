import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { type Checked, warning } from "../os/doctor.ts";
import { agedFiles } from "../os/sweep.ts";
import { formatAge, plural } from "../term/format.ts";

const LAG_MS = 10_000;

/** An agent's CLI changes its reports from one release to the next, and its card would then go stale unnoticed. */
export function checkUnread(db: Database, spool: string, since: number): Checked {
  const sql = "SELECT * FROM unread_reports WHERE at > ? ORDER BY kind";
  const rows = db.query<{ kind: string; count: number; at: number; reason: string }, [number]>(sql).all(since);
  const findings = rows.map(({ kind, count, at, reason }) =>
    warning(
      `${plural(count, "report")} from ${kind} could not be understood, the last ${formatAge(Date.now() - at)} ago (${reason})`,
      `${kind} may be newer than this RimZ: run \`rimz update\`. The last payloads are in ${join(spool, "aside")}`,
    ),
  );
  return { findings, facts: { unread_reports: rows.map((row) => ({ ...row, at: new Date(row.at).toISOString() })) } };
}

/** For a room that is running, whose server should take each payload at once. */
export function checkBacklog(spool: string): Checked {
  const waiting = agedFiles(join(spool, "p"), /^\d+\.\d+$/, LAG_MS).length;
  const text = `${plural(waiting, "report")} waited over ${LAG_MS / 1000} s to be read, and none is lost`;
  return {
    findings: waiting > 0 ? [warning(text, "`rimz sidebar repair` restarts a server that is stuck")] : [],
    facts: { waiting_reports: waiting },
  };
}
