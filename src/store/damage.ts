import { existsSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../os/errors.ts";
import { ifPresent, listDirectory, readText, removeFile } from "../os/files.ts";
import { log } from "../os/log.ts";
import { readStore } from "./reader.ts";
import { type Schema, Store } from "./store.ts";

const ASIDE = ".corrupt-";

/** A full disk, a lock and a missing permission all pass, and the file is then as good as before. */
export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? "");
}

/** What is wrong with a database, if it is corrupt. It reads the whole file, and throws if it cannot. */
export function findDamage(path: string): string | undefined {
  try {
    const verdict = readStore(path, (db) => String(db.query("PRAGMA quick_check(1)").values()[0]?.[0]));
    return verdict === "ok" ? undefined : verdict?.split("\n").at(-1);
  } catch (error) {
    if (isCorruption(error)) return (error as Error).message;
    throw error;
  }
}

/**
 * Opens the store of a server, which has the room's lock. Corruption can lie in any page, and reading them all would
 * slow every start, so that is done only after a server has failed.
 */
export function openStore(path: string, schemas: readonly Schema[]): Store {
  const suspect = `${path}.suspect`;
  process.on("exit", (code) => {
    try {
      if (code !== 0) writeFileSync(suspect, "", { mode: 0o600 });
    } catch {
      // A full disk, which is then also why the server failed.
    }
  });
  let store: Store | undefined;
  try {
    // First, since the verdict on a newer build's database is not ours to give.
    store = new Store(path, schemas);
    const damage = existsSync(suspect) ? findDamage(path) : undefined;
    removeFile(suspect);
    if (damage === undefined) return store;
    store.close();
    log(`${path} is corrupt: ${damage}`);
  } catch (error) {
    store?.close();
    if (!isCorruption(error)) throw error;
    log(`${path} is corrupt`, error);
  }
  setAside(path);
  return new Store(path, schemas);
}

/** Renames a database that nothing has open, with its log, and gives the new name. */
export function setAside(path: string): string {
  const aside = `${path}${ASIDE}${new Date().toISOString().replace(/[-:.]/g, "")}`;
  writeFileSync(noticePath(path), basename(aside), { mode: 0o600 });
  // The log goes first: beside a new database, it would be read as that one's.
  for (const suffix of ["-wal", "-shm", ""]) ifPresent(() => renameSync(path + suffix, aside + suffix));
  return aside;
}

/** The files of all that were set aside. */
export function setAsideFiles(path: string): string[] {
  return listDirectory(dirname(path))
    .map((name) => join(dirname(path), name))
    .filter((file) => file.startsWith(path + ASIDE));
}

/** What the user is told after a database was set aside, until they dismiss it. */
export function damageNotice(path: string): { text: string; fix: string } | undefined {
  const name = readText(noticePath(path));
  if (name === undefined) return undefined;
  return {
    text: "the room's database was corrupt, so its history starts afresh",
    fix: `it is kept as ${join(dirname(path), name)}
\`rimz doctor --clear\` dismisses this`,
  };
}

export function dismissDamageNotice(path: string): void {
  removeFile(noticePath(path));
}

function noticePath(path: string): string {
  return `${path}.notice`;
}
