import { constants, Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** Reads a database beside its server or without one, and changes nothing. Undefined where there is none. */
export function readStore<Result>(path: string, read: (db: Database) => Result): Result | undefined {
  using db = openReader(path);
  return db && read(db);
}

export function openReader(path: string): Database | undefined {
  if (!existsSync(path)) return undefined;
  // With no log, nobody has it open, and a plain reader would leave a log behind.
  const mode = existsSync(`${path}-wal`) ? "" : "?immutable=1";
  const db = new Database(pathToFileURL(path).href + mode, constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI);
  db.run("PRAGMA busy_timeout = 2000");
  return db;
}

export function hasTable(db: Database, name: string): boolean {
  return db.query("SELECT 1 FROM sqlite_master WHERE name = ?").get(name) !== null;
}
