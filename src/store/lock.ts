import { Database } from "bun:sqlite";
import { errorCode } from "../os/errors.ts";

/**
 * Takes an exclusive lock that the kernel releases when this process ends, however it ends.
 * SQLite's file lock is the one such lock that Bun offers. Keep the result: collecting it releases the lock.
 */
export function takeLock(path: string): { close(): void } | undefined {
  const db = new Database(path);
  try {
    // Two that try at the same instant can each block the other, so both wait a moment.
    db.run("PRAGMA busy_timeout = 200; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return db;
  } catch (error) {
    db.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
