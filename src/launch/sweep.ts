import type { Database } from "bun:sqlite";
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { listDirectory } from "../os/files.ts";
import { isWithin } from "../os/paths.ts";
import { roomPaths } from "../room/paths.ts";

const KEEP_MS = 7 * 86_400_000;

/** The temp units of agents that ended over a week ago, unless a newer agent descends from one or has its name. */
export function spentTempUnits(state: string, db: Database): string[] {
  const sql = `WITH RECURSIVE needed (id) AS (
      SELECT id FROM agents WHERE ended_at IS NULL OR ended_at > ?1
      UNION SELECT record ->> '$.parent' FROM agents JOIN needed USING (id)
      UNION SELECT record ->> '$.follows' FROM agents JOIN needed USING (id)
    )
    SELECT pet_name FROM agents WHERE pet_name IN (SELECT value FROM json_each(?2))
    EXCEPT SELECT pet_name FROM agents JOIN needed USING (id)`;
  const { temp } = roomPaths(state);
  const names = db.query(sql).values(Date.now() - KEEP_MS, JSON.stringify(listDirectory(temp)));
  return names.map(([name]) => join(temp, String(name)));
}

/** The short names of temp units, of all rooms. */
export function shortLinks(home: string): { link: string; unit: string }[] {
  return listDirectory(join(home, "t")).flatMap((name) => {
    const link = join(home, "t", name);
    try {
      const unit = readlinkSync(link);
      return isWithin(unit, join(home, "ws")) ? { link, unit } : [];
    } catch {
      return [];
    }
  });
}
