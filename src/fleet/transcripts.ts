import { statSync } from "node:fs";
import type { Adapter } from "../adapters/adapter.ts";
import type { Fact } from "../adapters/events.ts";
import { adapterFor } from "../adapters/registry.ts";
import { NEWLINE, readFrom } from "../os/lines.ts";
import { log } from "../os/log.ts";
import { type Watch, watchPath } from "../os/watch.ts";
import type { Spool } from "../spool/spool.ts";
import type { Agent } from "./agent.ts";
import { type Child, isWorking } from "./children.ts";
import type { Fleet } from "./fleet.ts";

type Format = NonNullable<Adapter["transcript"]>;

interface Tail {
  path: string;
  /** Set where this is the record of one of the agent's children. */
  child: Child | undefined;
  offset: number;
  watch: Watch | undefined;
}

/** One read's size, and how far back a file is first read. A longer row is none that status needs. */
const CHUNK_BYTES = 512 << 10;

/**
 * Follows the agents' own records, for what no hook reports. Offsets are not stored: a row that is read again
 * after a restart carries its own time, and changes nothing.
 */
export class Transcripts {
  private readonly tails = new Map<string, Tail[]>();

  constructor(
    private readonly fleet: Fleet,
    private readonly spool: Spool,
  ) {}

  start(): void {
    this.fleet.changed.on((agents) => {
      for (const agent of agents) this.follow(agent);
    });
    for (const agent of this.fleet.live.values()) this.follow(agent);
  }

  /** Applies what an agent has recorded up to now. Call it inside a write. */
  catchUp(id: string): void {
    const format = adapterFor(this.fleet.live.get(id)?.kind ?? "")?.transcript;
    for (const tail of this.tails.get(id) ?? []) {
      try {
        if (format && this.readChunk(id, tail, format)) setImmediate(() => this.refresh(id));
      } catch (error) {
        log(`could not read ${tail.path}`, error);
      }
    }
  }

  private async refresh(id: string): Promise<void> {
    // A row counts only within its turn, so the hook that started the turn goes first.
    await this.spool.drain();
    this.fleet.write(() => this.catchUp(id));
  }

  private follow(agent: Agent): void {
    const known = this.tails.get(agent.id) ?? [];
    const records = [
      { path: agent.transcript, child: undefined },
      ...agent.activity.children.filter(isWorking).map((child) => ({ path: child.transcript, child })),
    ];
    const tails = records.flatMap(({ path, child }) =>
      path === undefined || agent.ended
        ? []
        : (known.find((tail) => tail.path === path) ?? { path, child, offset: -1, watch: undefined }),
    );
    for (const tail of known) if (!tails.includes(tail)) tail.watch?.close();
    for (const tail of tails.filter(({ watch }) => !watch)) {
      // A session's file is made only with its first rows.
      tail.watch = watchFile(tail.path, () => this.refresh(agent.id));
      if (tail.watch) setImmediate(() => this.refresh(agent.id));
    }
    if (tails.length > 0) this.tails.set(agent.id, tails);
    else this.tails.delete(agent.id);
  }

  /** True if there is more. */
  private readChunk(id: string, tail: Tail, format: Format): boolean {
    if (!tail.watch) return false;
    if (tail.offset < 0) tail.offset = Math.max(0, statSync(tail.path).size - CHUNK_BYTES);
    const { bytes, size } = readFrom(tail.path, tail.offset, CHUNK_BYTES);
    const whole = bytes.lastIndexOf(NEWLINE) + 1;
    for (let start = 0, end = 0; start < whole; start = end + 1) {
      end = bytes.indexOf(NEWLINE, start);
      const row = readRow(bytes.subarray(start, end), format);
      if (!row) continue;
      const facts = tail.child ? childFacts(tail.child, row.facts) : row.facts;
      for (const fact of facts) this.fleet.apply(id, { ...fact, at: row.at, source: "transcript" });
    }
    tail.offset = Math.min(size, tail.offset + (whole === 0 && bytes.length === CHUNK_BYTES ? CHUNK_BYTES : whole));
    return bytes.length === CHUNK_BYTES;
  }
}

/** The path comes from a payload, and opening anything but a plain file could block. */
function watchFile(path: string, changed: () => void): Watch | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? watchPath(path, changed) : undefined;
  } catch {
    return undefined;
  }
}

function readRow(bytes: Buffer, format: Format): { at: number; facts: Fact[] } | undefined {
  if (!format.markers.some((marker) => bytes.includes(marker))) return undefined;
  try {
    const row = format.read(JSON.parse(bytes.toString()));
    return row && Number.isFinite(row.at) ? row : undefined;
  } catch {
    // The end of a row whose start was skipped.
    return undefined;
  }
}

/** A child that fails fires no hook, and only its own record shows that it is over. */
function childFacts(child: Child, facts: Fact[]): Fact[] {
  const over = facts.some(({ type }) => type === "replied" || type === "turn_failed" || type === "turn_interrupted");
  return over ? [{ type: "child_ended", child: child.id }] : [];
}
