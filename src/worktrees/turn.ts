import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../os/errors.ts";
import { takeLock } from "../os/lock.ts";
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
  using _turn = await waitForTurn(repository);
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

async function waitForTurn({ common, root }: Repository): Promise<Disposable> {
  mkdirSync(join(common, "rimz"), { recursive: true });
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await Bun.sleep(10 + 20 * Math.random())) {
    // With no patience of the lock's own, because a server's loop must go on.
    const lock = takeLock(join(common, "rimz", "lock"), 0);
    if (lock) return lock;
  }
  throw new UserError("failed", `another command has been changing the worktrees of ${root} for 10 minutes`, {
    fix: "let it finish, or end it",
  });
}
