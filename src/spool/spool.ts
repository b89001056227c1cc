import { SQLiteError } from "bun:sqlite";
import { closeSync, existsSync, fstatSync, openSync, readSync, renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Emitter } from "../os/emitter.ts";
import { errorMessage } from "../os/errors.ts";
import { ifPresent, listDirectory, makeDirectory, removeFile } from "../os/files.ts";
import { NEWLINE, readFrom } from "../os/lines.ts";
import { log } from "../os/log.ts";
import { pidExists } from "../os/process.ts";
import { watchPath } from "../os/watch.ts";
import type { Schema, Store } from "../store/store.ts";

export const spoolSchema: Schema = {
  feature: "spool",
  migrations: [
    `CREATE TABLE spool (generation INTEGER NOT NULL, current INTEGER NOT NULL, previous INTEGER NOT NULL);
     INSERT INTO spool VALUES (1, 0, 0)`,
    "CREATE TABLE unread_reports (kind TEXT PRIMARY KEY, count INTEGER NOT NULL, at INTEGER NOT NULL, reason TEXT NOT NULL)",
  ],
};

/** One run of the hook script. */
export interface Delivery {
  kind: string;
  route: string;
  pid: number;
  /** From the environment of an agent that we launched, and so also of all that it starts. */
  agentId: string | undefined;
  pane: string | undefined;
  at: number;
  payload: unknown;
}

/** Thrown by a listener to have a payload set aside. It must not have written anything for it. */
export class UnreadablePayload extends Error {}

/** How far each journal is applied. The current one is `log`; the one before is `log.<generation - 1>`. */
interface Cursor {
  generation: number;
  current: number;
  previous: number;
}

/** Why a payload could not be used. */
interface Problem {
  kind: string;
  reason: string;
}

/** In a journal's line. Any before those are the start of a line that was cut short. */
const FIELDS = 6;
const MAX_PAYLOAD_BYTES = 8 << 20;
const BATCH_MS = 4;
const READ_BYTES = 32 << 10;
const KEPT_ASIDE = 20;
const ORPHAN_MS = 3_600_000;

/** Applies what hooks have written, each payload exactly once and each writer's in order. */
export class Spool {
  /** Fires inside the transaction that moves the cursor past the payload. */
  readonly delivered = new Emitter<Delivery>();
  /** Fires in the same transaction, after a batch's last payload. */
  readonly batchEnded = new Emitter();
  /** While set, nothing is removed or rotated, so that an earlier copy of the store can apply it all again. */
  keepsAll = false;
  private readonly cursor: Cursor;
  /** Payloads that existed at the rotation. While one does, its hook may still append to the previous journal. */
  private awaited: Set<string> | undefined;
  private backlog: Promise<void> | undefined;

  constructor(
    private readonly directory: string,
    private readonly store: Store,
    private readonly rotateAtBytes = 256 << 10,
  ) {
    for (const name of ["p", "aside"]) makeDirectory(join(directory, name));
    this.cursor = store.db.query("SELECT * FROM spool").get() as Cursor;
    // A store that was set aside leaves its last journal, which would one day pass for one of ours.
    for (const name of listDirectory(directory))
      if (Number(/^log\.(\d+)$/.exec(name)?.[1]) > this.cursor.generation) removeFile(join(directory, name));
    if (existsSync(this.journal(this.cursor.generation))) this.noteRotation();
    if (existsSync(this.previousJournal)) this.awaited = new Set(listDirectory(this.payloads));
  }

  async start(): Promise<void> {
    watchPath(this.directory, () => this.drain());
    await this.removeOrphans();
  }

  /** Applies one batch now, and the rest between other work. Resolves once nothing is left. */
  drain(): Promise<void> | undefined {
    if (!this.backlog && this.applyBatch()) this.backlog = this.workOffBacklog();
    return this.backlog;
  }

  /** Removes payloads that no journal line will name: their hook was killed, or we were, just after a commit. */
  async removeOrphans(): Promise<void> {
    const finished = listDirectory(this.payloads).filter((name) => this.isFinished(name));
    await this.drain();
    // Asked again, because a new hook may have been given the same name meanwhile.
    const orphans = finished.filter((name) => this.isFinished(name));
    if (this.drain()) return;
    if (orphans.length > 0) ifPresent(() => utimesSync(this.aside, new Date(), new Date()));
    for (const name of orphans) this.discard(name);
    this.drain();
  }

  /**
   * Whether a report since then may have gone unheard, as on a full disk. Ask when nothing is left to apply.
   * The last loss is kept as a directory's time, since that takes no space.
   */
  mayHaveMissed(since: number): boolean {
    const traces = [this.aside, ...listDirectory(this.payloads).map((name) => join(this.payloads, name))];
    return traces.some((path) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since);
  }

  private isFinished(name: string): boolean {
    const stats = statSync(join(this.payloads, name), { throwIfNoEntry: false });
    return stats !== undefined && (!pidExists(Number.parseInt(name, 10)) || Date.now() - stats.mtimeMs > ORPHAN_MS);
  }

  private async workOffBacklog(): Promise<void> {
    do await new Promise(setImmediate);
    while (this.applyBatch());
    this.backlog = undefined;
  }

  /** True if more may be waiting. */
  private applyBatch(): boolean {
    // In this order, whatever a writer put in the previous journal is seen before its next line in the current one.
    const current = readFrom(join(this.directory, "log"), this.cursor.current, READ_BYTES).bytes;
    const previous = this.awaited && readFrom(this.previousJournal, this.cursor.previous, READ_BYTES).bytes;
    const [which, bytes] = previous?.includes(NEWLINE)
      ? (["previous", previous] as const)
      : (["current", current] as const);
    const lines = bytes.toString("latin1").split("\n").slice(0, -1);
    if (lines.length === 0) {
      this.rotate();
      return false;
    }

    const deadline = performance.now() + BATCH_MS;
    const applied: { name: string; problem: Problem | undefined }[] = [];
    this.store.transaction(() => {
      for (const line of lines) {
        const [name = "", ...fields] = line.split(" ").slice(-FIELDS);
        if (/^\d+\.\d+$/.test(name)) applied.push({ name, problem: this.deliver(name, fields) });
        this.cursor[which] += line.length + 1;
        if (performance.now() > deadline) break;
      }
      for (const { problem } of applied) if (problem) this.noteUnread(problem);
      this.batchEnded.emit();
      this.saveCursor();
    });
    for (const { name, problem } of applied) this.discard(name, problem);
    return true;
  }

  /** Gives the reason if the payload could not be used. */
  private deliver(name: string, [kind = "", route = "", pid, agentId, pane]: string[]): Problem | undefined {
    let read: { at: number; payload: unknown } | undefined;
    try {
      read = ifPresent(() => readPayload(`${this.payloads}/${name}`));
    } catch (error) {
      return problemOf(kind, error);
    }
    const given = (field: string | undefined): string | undefined => (field === "-" ? undefined : field);
    try {
      if (read)
        this.delivered.emit({ kind, route, pid: Number(pid), agentId: given(agentId), pane: given(pane), ...read });
      return undefined;
    } catch (error) {
      // A store that fails is tried again by the next server. Any other fault would recur, and stop the room for good.
      if (error instanceof SQLiteError) throw error;
      if (!(error instanceof UnreadablePayload)) log(`could not apply payload ${name}`, error);
      return problemOf(kind, error);
    }
  }

  private noteUnread({ kind, reason }: Problem): void {
    const sql = `INSERT INTO unread_reports VALUES (?1, 1, ?2, ?3)
      ON CONFLICT DO UPDATE SET count = count + 1, at = ?2, reason = ?3`;
    this.store.db.query(sql).run(kind, Date.now(), reason);
  }

  private discard(name: string, problem?: Problem): void {
    if (this.keepsAll) return;
    const path = `${this.payloads}/${name}`;
    this.awaited?.delete(name);
    if (problem === undefined) removeFile(path);
    else this.setAside(name, problem);
  }

  private setAside(name: string, { kind, reason }: Problem): void {
    const { aside } = this;
    ifPresent(() => renameSync(join(this.payloads, name), join(aside, `${Date.now()}-${name}`)));
    for (const old of listDirectory(aside).sort().slice(0, -KEPT_ASIDE)) removeFile(join(aside, old));
    log(`set payload ${name} aside (${kind}: ${reason})`);
  }

  private rotate(): void {
    if (this.keepsAll) return;
    if (this.awaited?.size === 0) {
      removeFile(this.previousJournal);
      this.awaited = undefined;
    }
    if (this.awaited || this.cursor.current < this.rotateAtBytes) return;
    renameSync(join(this.directory, "log"), this.journal(this.cursor.generation));
    this.noteRotation();
    this.awaited = new Set(listDirectory(this.payloads));
  }

  private noteRotation(): void {
    Object.assign(this.cursor, { generation: this.cursor.generation + 1, current: 0, previous: this.cursor.current });
    this.saveCursor();
  }

  private saveCursor(): void {
    const { generation, current, previous } = this.cursor;
    this.store.db
      .query("UPDATE spool SET generation = ?, current = ?, previous = ?")
      .run(generation, current, previous);
  }

  private get payloads(): string {
    return `${this.directory}/p`;
  }

  private get aside(): string {
    return `${this.directory}/aside`;
  }

  private get previousJournal(): string {
    return this.journal(this.cursor.generation - 1);
  }

  private journal(generation: number): string {
    return join(this.directory, `log.${generation}`);
  }
}

function problemOf(kind: string, error: unknown): Problem {
  return { kind: kind.slice(0, 40), reason: errorMessage(error).slice(0, 200) };
}

function readPayload(path: string): { at: number; payload: unknown } {
  const fd = openSync(path, "r");
  try {
    const { size, mtimeMs } = fstatSync(fd);
    if (size > MAX_PAYLOAD_BYTES) throw new Error(`${size} bytes is over the limit of ${MAX_PAYLOAD_BYTES}`);
    const bytes = Buffer.allocUnsafe(size);
    return { at: Math.floor(mtimeMs), payload: JSON.parse(bytes.toString("utf8", 0, readSync(fd, bytes, 0, size, 0))) };
  } finally {
    closeSync(fd);
  }
}
