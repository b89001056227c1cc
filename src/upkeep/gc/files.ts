import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { shortLinks, spentTempUnits } from "../../launch/sweep.ts";
import { errorMessage } from "../../os/errors.ts";
import { takeLock } from "../../os/lock.ts";
import { isWithin } from "../../os/paths.ts";
import { pidExists } from "../../os/process.ts";
import { agedFiles, isAged, unfinishedWrites } from "../../os/sweep.ts";
import { roomPaths, runtimeDirectory } from "../../room/paths.ts";
import { DRAFT_PREFIX } from "../../room/record.ts";
import { spoolLeftovers } from "../../spool/sweep.ts";
import { archiveDirectory, archivesOlderThan, MAX_LOG_BYTES, rotateEvents } from "../events.ts";
import { total } from "../removal.ts";
import { DAY_MS, roomStamps } from "../stamps.ts";
import { readRoom } from "../stored-room.ts";
import { type Cleared, clear, joined, type Scope } from "./scope.ts";

const DIAGNOSTICS_MS = 30 * DAY_MS;
const ANY = /./;

function clearFiles({ removal }: Scope, paths: string[]): Promise<Cleared> {
  return clear(paths, (path) => removal.remove(path));
}

/** What rooms use only while they run: sockets, the sidebars' FIFOs, and launch files, which hold an environment. */
export async function sweepRuntime(scope: Scope): Promise<Cleared> {
  const { rooms, removal, olderThanMs, env } = scope;
  const files = rooms.flatMap(({ state }) => [
    ...agedFiles(roomPaths(state).sidebars, /^\d+$/, olderThanMs).filter((fifo) => !pidExists(Number(basename(fifo)))),
    ...agedFiles(roomPaths(state).launches, ANY, Math.max(olderThanMs, 60_000)),
  ]);
  const aged = rooms.map(({ state }) => state).filter((state) => isAged(runtimeDirectory(state, env), olderThanMs));
  const sockets = await clear(aged, async (state) => {
    // While we have the lock, no server listens and none can start.
    const lock = takeLock(roomPaths(state).lock);
    return lock ? removal.removeSocket(state).finally(() => lock.close()) : total([]);
  });
  return joined(await clearFiles(scope, files), sockets);
}

export function sweepUnfinishedWrites(scope: Scope): Promise<Cleared> {
  const { rooms, removal, olderThanMs, all } = scope;
  const directories = [
    ...rooms.flatMap(({ state }) => [state, archiveDirectory(state), dirname(roomStamps(state).swept.path)]),
    ...(all ? ["", "bin", "trust"].map((name) => join(removal.home, name)) : []),
  ];
  const drafts = all ? agedFiles(join(removal.home, "ws"), ANY, olderThanMs) : [];
  return clearFiles(scope, [
    ...directories.flatMap((directory) => unfinishedWrites(directory, olderThanMs)),
    ...drafts.filter((path) => basename(path).startsWith(DRAFT_PREFIX)),
  ]);
}

/** The `TMPDIR`s of agents that are long gone, and the short links that lead nowhere. */
export function sweepTempUnits(scope: Scope): Promise<Cleared> {
  const { rooms, removal, all } = scope;
  const units = rooms.flatMap(({ state }) => readRoom(state, (db) => spentTempUnits(state, db)) ?? []);
  const places = all ? [join(removal.home, "ws")] : rooms.map(({ state }) => state);
  const links = shortLinks(removal.home)
    .filter(({ unit }) => places.some((place) => isWithin(unit, place)))
    .filter(({ unit }) => units.includes(unit) || !existsSync(unit));
  return clearFiles(scope, [...units, ...links.map(({ link }) => link)]);
}

/** Raw events and diagnostics expire. Transcripts and messages never do. */
export async function sweepEvents(scope: Scope): Promise<Cleared & { archived: number }> {
  const { rooms, room, removal, env } = scope;
  const cleared = await clearFiles(
    scope,
    rooms.flatMap(({ state }) => [
      ...archivesOlderThan(state, DIAGNOSTICS_MS),
      ...agedFiles(state, /^server\.log\.old$/, DIAGNOSTICS_MS),
      ...spoolLeftovers(roomPaths(state).spool, DIAGNOSTICS_MS),
    ]),
  );
  if (!room || removal.dryRun) return { ...cleared, archived: 0 };
  try {
    const { archive, count } = await rotateEvents(room.state, MAX_LOG_BYTES, env);
    return { ...cleared, archived: archive ? count : 0 };
  } catch (error) {
    return { ...cleared, archived: 0, failed: [...cleared.failed, { path: room.state, error: errorMessage(error) }] };
  }
}
