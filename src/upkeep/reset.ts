import { join } from "node:path";
import { shortLinks } from "../launch/sweep.ts";
import { listDirectory } from "../os/files.ts";
import { takeLock } from "../os/lock.ts";
import { type Env, isWithin } from "../os/paths.ts";
import { roomPaths } from "../room/paths.ts";
import { recordPath } from "../room/record.ts";
import { findDamage, setAside, setAsideFiles } from "../store/damage.ts";
import { archiveDirectory, rotateEvents } from "./events.ts";
import type { Amount, Removal } from "./removal.ts";
import { roomStamps } from "./stamps.ts";
import { upkeepClient } from "./stored-room.ts";
import { type Teardown, tearDown, withoutServer } from "./teardown.ts";

export interface Reset extends Teardown {
  agents: number;
  runs: number;
  /** Where a corrupt database now is. */
  setAside: string | undefined;
  archive?: string | undefined;
  erased?: Amount;
}

/** A server with no session leaves two seconds after its last call. */
const WAITERS_MS = 5000;

/** Closes a room and ends its agents and runs. With `hard`, it also erases the room's history and files. */
export async function resetRoom(state: string, removal: Removal, env: Env, hard: boolean): Promise<Reset> {
  const { database } = roomPaths(state);
  let aside: string | undefined;
  const teardown = await tearDown(state, removal, () => {
    if (findDamage(database)) aside = setAside(database);
    roomStamps(state).reset.set();
  });
  const outcome = upkeepClient(state, env).call("upkeep.resetOutcome", {});
  if (!hard) {
    const ended = await outcome;
    return { ...teardown, ...ended, setAside: aside, archive: (await rotateEvents(state, 0, env)).archive };
  }
  // A hard reset is also the way out for a room whose server cannot start.
  const ended = await outcome.catch(() => ({ agents: 0, runs: 0 }));
  if (ended.runs > 0) await serverLeaves(state);
  return { ...teardown, ...ended, setAside: aside, erased: await withoutServer(state, () => erase(state, removal)) };
}

/** Gives those who wait on a run the time to read that it was canceled. */
async function serverLeaves(state: string): Promise<void> {
  for (const deadline = Date.now() + WAITERS_MS; Date.now() < deadline; await Bun.sleep(50)) {
    const lock = takeLock(roomPaths(state).lock);
    if (lock) return lock.close();
  }
}

async function erase(state: string, removal: Removal): Promise<Amount> {
  const { lock, database } = roomPaths(state);
  const kept = [recordPath(state), lock, archiveDirectory(state), ...setAsideFiles(database)];
  const paths = [
    // Backwards, so that the database's log goes before the database.
    ...listDirectory(state)
      .sort()
      .reverse()
      .map((name) => join(state, name)),
    ...shortLinks(removal.home).flatMap(({ link, unit }) => (isWithin(unit, state) ? link : [])),
  ];
  await removal.removeSocket(state);
  return removal.removeAll(paths.filter((path) => !kept.includes(path)));
}
