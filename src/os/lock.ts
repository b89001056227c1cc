import { Database } from "bun:sqlite";
import { errorCode } from "./errors.ts";

/** Two that try at the same instant can each block the other, so both wait a moment. */
const MOMENT_MS = 200;

/**
 * Takes an exclusive lock that the kernel releases when this process ends, however it ends.
 * Undefined where another still holds it after `patienceMs`, for which this thread stands still.
 * SQLite's file lock is the one such lock that Bun offers. Keep the result: collecting it releases the lock.
 */
export function takeLock(path: string, patienceMs = MOMENT_MS): (Disposable & { close(): void }) | undefined {
  const db = new Database(path);
  try {
    db.run(`PRAGMA busy_timeout = ${patienceMs}; PRAGMA journal_mode = OFF`);
    db.run("BEGIN EXCLUSIVE");
    return db;
  } catch (error) {
    db.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
