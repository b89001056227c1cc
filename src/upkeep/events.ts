import { createWriteStream, renameSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { eventLines, measureEvents } from "../fleet/sweep.ts";
import { UserError } from "../os/errors.ts";
import { makeDirectory, removeFile } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { agedFiles } from "../os/sweep.ts";
import { roomPaths } from "../room/paths.ts";
import { openReader } from "../store/reader.ts";
import { readRoom, upkeepClient } from "./stored-room.ts";

export const MAX_LOG_BYTES = 64 << 20;
const UNITS = "BKMG";

/** `archive` is undefined where the log was left as it is. */
export interface Rotation {
  count: number;
  bytes: number;
  archive: string | undefined;
}

export function archiveDirectory(state: string): string {
  return join(state, "archive");
}

export function archivesOlderThan(state: string, ms: number): string[] {
  return agedFiles(archiveDirectory(state), /^events-\w+\.jsonl\.gz$/, ms);
}

export function parseSize(text: string, flag: string): number {
  const [, digits, unit = "B", binary] = /^(\d{1,15})(?:B|([KMG])(?:(i)?B)?)?$/.exec(text) ?? [];
  if (digits) return Number(digits) * (binary ? 1024 : 1000) ** UNITS.indexOf(unit);
  throw new UserError("usage", `${flag} takes a size, not '${text}'`, {
    fix: "give a whole number and a unit with no space, as in 500KB, 64MiB or 1G",
  });
}

/** Moves the event log into an archive if it has reached this size. Cut short, it may archive an event twice. */
export async function rotateEvents(state: string, maxBytes: number, env: Env): Promise<Rotation> {
  const { count, bytes, through } = readRoom(state, measureEvents) ?? { count: 0, bytes: 0, through: 0 };
  using db = openReader(roomPaths(state).database);
  if (!db || count === 0 || bytes < maxBytes) return { count, bytes, archive: undefined };
  const before = Date.now();
  const archive = join(
    archiveDirectory(state),
    `events-${new Date(before).toISOString().replace(/[-:.]/g, "")}.jsonl.gz`,
  );
  const draft = `${archive}.tmp-${before}`;
  makeDirectory(archiveDirectory(state));
  try {
    await pipeline(eventLines(db, through), createGzip(), createWriteStream(draft, { mode: 0o600, flush: true }));
    renameSync(draft, archive);
  } finally {
    removeFile(draft);
  }
  await upkeepClient(state, env).call("upkeep.dropEvents", { through, before });
  return { count, bytes, archive };
}
