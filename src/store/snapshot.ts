import { Database } from "bun:sqlite";
import { closeSync, constants, copyFileSync, existsSync, fsyncSync, openSync, renameSync } from "node:fs";
import { errorCode } from "../os/errors.ts";
import { removeFile } from "../os/files.ts";
import type { Schema } from "./store.ts";

/** Copies a store that these schemas would migrate. True if it did. Nothing else may be writing it. */
export function takeSnapshot(database: string, snapshot: string, schemas: readonly Schema[]): boolean {
  if (!existsSync(database) || !settleIfBehind(database, schemas)) return false;
  const draft = `${snapshot}.draft`;
  try {
    copyFileSync(database, draft, constants.COPYFILE_FICLONE);
    const file = openSync(draft, "r");
    fsyncSync(file);
    closeSync(file);
    renameSync(draft, snapshot);
  } finally {
    removeFile(draft);
  }
  return true;
}

/** Puts the copy back, if there is one. Cut short at any point, it can be done again. */
export function restoreSnapshot(database: string, snapshot: string): void {
  if (!existsSync(snapshot)) return;
  for (const suffix of ["-wal", "-shm"]) removeFile(database + suffix);
  renameSync(snapshot, database);
}

/** Where a migration is due, moves the log into the file, which is then the whole store. */
function settleIfBehind(database: string, schemas: readonly Schema[]): boolean {
  using db = new Database(database);
  try {
    const applied = new Map(db.query("SELECT feature, applied FROM migrations").values() as [string, number][]);
    if (schemas.every(({ feature, migrations }) => migrations.length <= (applied.get(feature) ?? 0))) return false;
  } catch (error) {
    // An empty or a damaged store has nothing that another build could read.
    if (errorCode(error) !== "SQLITE_BUSY") return false;
    throw error;
  }
  db.run("PRAGMA busy_timeout = 5000");
  if (db.query<{ busy: number }, []>("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy) {
    throw new Error(`another program is reading ${database}`);
  }
  return true;
}
