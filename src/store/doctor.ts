import { type Checked, ok, problem, warning } from "../os/doctor.ts";
import { damageNotice, findDamage } from "./damage.ts";
import { readStore } from "./reader.ts";
import { appliedMigrations, refuseNewer, type Schema } from "./store.ts";

/** `isCurrent` is whether this build's queries can read it. Throws for one that a newer build wrote. */
export function checkStore(path: string, schemas: readonly Schema[]): Checked & { isCurrent: boolean } {
  const notice = damageNotice(path);
  const findings = notice ? [warning(notice.text, notice.fix)] : [];
  const damage = findDamage(path);
  if (damage !== undefined) {
    findings.push(problem(`${path} is corrupt: ${damage}`, "`rimz reset` sets it aside, and starts a new one"));
    return { findings, isCurrent: false };
  }
  const applied = readStore(path, (db) => {
    refuseNewer(db, path, schemas);
    return appliedMigrations(db);
  });
  if (!applied) return { findings, isCurrent: false };
  const isCurrent = schemas.every(({ feature, migrations }) => applied.get(feature) === migrations.length);
  findings.push(
    isCurrent
      ? ok("the database is sound, and in this build's format")
      : warning(
          "the database is an older build's, so its agents and messages were not checked",
          "`rimz agents list` migrates it",
        ),
  );
  return { findings, isCurrent, facts: { migrations: Object.fromEntries(applied) } };
}
