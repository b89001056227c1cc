import { join } from "node:path";
import { writeFileSync } from "atomically";
import { readText, removeFile } from "../os/files.ts";
import type { Mark, Repository } from "./repository.ts";

export interface Creating {
  step: "create";
  path: string;
  mark: Mark;
  /** Keys and values for the repository's Git configuration. */
  settings: [string, string][];
}

export interface Moving<Step> {
  step: Step;
  path: string;
  admin: string;
  /** Where the checkout is while it is taken apart or put together. */
  aside: string;
  /** Its directory in the trash. */
  entry: string;
}

/** The change that is under way. It is noted first, so that one that was cut short can be finished or undone. */
type Journal = Creating | Moving<"remove"> | Moving<"restore">;

export function journalPath({ common }: Repository): string {
  return join(common, "rimz", "under-way.json");
}

export function readJournal(repository: Repository): Journal | undefined {
  const text = readText(journalPath(repository));
  return text ? JSON.parse(text) : undefined;
}

export function writeJournal(repository: Repository, journal: Journal | undefined): void {
  // A creation runs in the server, which must not wait for the disk, and has nothing to lose yet.
  if (journal) writeFileSync(journalPath(repository), JSON.stringify(journal), { fsync: journal.step !== "create" });
  else removeFile(journalPath(repository));
}
