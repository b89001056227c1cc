import { Database, SQLiteError } from "bun:sqlite";
import { Emitter } from "../os/emitter.ts";
import { UserError } from "../os/errors.ts";
import { hasTable } from "./reader.ts";

/** A feature's tables. A released migration never changes: a change is a new one at the end. */
export interface Schema {
  feature: string;
  migrations: readonly string[];
}

const QUIET_MS = 2000;

export class Store {
  readonly db: Database;
  readonly committed = new Emitter();
  /** Fires when rows that had been written are taken back. What features hold in memory is then no longer true. */
  readonly undone = new Emitter<unknown>();
  private effects: (() => void)[] | undefined;
  private checkpoint: Timer | undefined;

  constructor(path: string, schemas: readonly Schema[]) {
    this.db = new Database(path, { strict: true });
    try {
      refuseNewer(this.db, path, schemas);
      this.migrate(schemas);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  private migrate(schemas: readonly Schema[]): void {
    const applied = appliedMigrations(this.db);
    // A checkpoint waits for the disk, so it is put off until a quiet moment unless the log grows large.
    this.db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 16000");
    this.db.run("PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -1000");
    this.transaction(() => {
      this.db.run("CREATE TABLE IF NOT EXISTS migrations (feature TEXT PRIMARY KEY, applied INTEGER NOT NULL)");
      for (const { feature, migrations } of schemas) {
        if (applied.get(feature) === migrations.length) continue;
        for (const migration of migrations.slice(applied.get(feature) ?? 0)) this.db.run(migration);
        this.db.query("INSERT OR REPLACE INTO migrations VALUES (?, ?)").run(feature, migrations.length);
      }
    });
  }

  /** Joins the open transaction, if there is one. */
  transaction<Result>(work: () => Result): Result {
    if (this.effects) return work();
    const effects: (() => void)[] = [];
    this.effects = effects;
    const writes = this.countWrites();
    let result: Result;
    try {
      this.db.query("BEGIN").run();
      result = work();
      this.db.query("COMMIT").run();
    } catch (error) {
      if (this.countWrites() > writes || error instanceof SQLiteError) this.undone.emit(error);
      throw error;
    } finally {
      this.effects = undefined;
      if (this.db.inTransaction) this.db.run("ROLLBACK");
    }
    this.checkpoint ??= setTimeout(() => this.db.run("PRAGMA wal_checkpoint(PASSIVE)"), QUIET_MS).unref();
    this.checkpoint.refresh();
    for (const effect of effects) effect();
    this.committed.emit();
    return result;
  }

  private countWrites(): number {
    return this.db.query("SELECT total_changes()").values()[0]?.[0] as number;
  }

  /** Runs `effect` once the open transaction has committed, or now if there is none. */
  afterCommit(effect: () => void): void {
    if (this.effects) this.effects.push(effect);
    else effect();
  }

  close(): void {
    clearTimeout(this.checkpoint);
    this.db.close();
  }
}

/** How many of each feature's migrations a database has had. */
export function appliedMigrations(db: Database): Map<string, number> {
  if (!hasTable(db, "migrations")) return new Map();
  return new Map(db.query("SELECT feature, applied FROM migrations").values() as [string, number][]);
}

export function refuseNewer(db: Database, path: string, schemas: readonly Schema[]): void {
  for (const [feature, count] of appliedMigrations(db)) {
    if (count <= (schemas.find((schema) => schema.feature === feature)?.migrations.length ?? 0)) continue;
    throw new UserError("failed", `${path} was written by a newer RimZ, and was left as it is`, {
      fix: "upgrade RimZ",
    });
  }
}
