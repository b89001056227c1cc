import { Database } from "bun:sqlite";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode, UserError } from "../os/errors.ts";
import { settleCreation } from "./add.ts";
import { journalPath, readJournal, writeJournal } from "./journal.ts";
import type { Repository } from "./repository.ts";
import { settleRemoval } from "./trash/discard.ts";
import { settleRestore } from "./trash/restore.ts";

const PATIENCE_MS = 600_000;

/**
 * Runs one change to a repository's trees at a time, across all processes: Git's own commands trip over a tree that
 * another is half way through adding. What a killed predecessor left is finished or undone first.
 */
export async function inTurn<Result>(repository: Repository, work: () => Promise<Result>): Promise<Result> {
  mkdirSync(join(repository.common, "rimz"), { recursive: true });
  // SQLite's file lock ends with its process. It is tried and never waited for, because a server's loop must go on.
  using lock = new Database(join(repository.common, "rimz", "lock"));
  for (const deadline = Date.now() + PATIENCE_MS; !tryLock(lock); await Bun.sleep(10 + 20 * Math.random())) {
    if (Date.now() < deadline) continue;
    throw new UserError(
      "failed",
      `another command has been changing the worktrees of ${repository.root} for 10 minutes`,
      {
        fix: "let it finish, or end it",
      },
    );
  }
  const left = readJournal(repository);
  if (left?.step === "create") await settleCreation(repository, left);
  if (left?.step === "remove") await settleRemoval(repository, left);
  if (left?.step === "restore") await settleRestore(repository, left);
  if (left) writeJournal(repository, undefined);
  return await work();
}

/** For a reader, which must not show a change half made. */
export async function settled(repository: Repository): Promise<void> {
  if (existsSync(journalPath(repository))) await inTurn(repository, async () => {});
}

function tryLock(lock: Database): boolean {
  try {
    lock.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return true;
  } catch (error) {
    if (errorCode(error) === "SQLITE_BUSY") return false;
    throw error;
  }
}
