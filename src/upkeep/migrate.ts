import { existsSync, realpathSync, renameSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { writeFileSync } from "atomically";
import { ancestors } from "../git/checkout.ts";
import { UserError } from "../os/errors.ts";
import { listDirectory, makeDirectory, readText } from "../os/files.ts";
import { type Env, isWithin } from "../os/paths.ts";
import { listRooms } from "../room/listing.ts";
import { roomPaths } from "../room/paths.ts";
import { findStateDirectory, type KnownRoom, knownRooms, recordPath } from "../room/record.ts";
import type { Workspace } from "../room/workspace.ts";
import { openStore } from "../store/damage.ts";
import type { Schema, Store } from "../store/store.ts";
import { entryPaths, readEntry, writeEntry } from "../worktrees/trash/entry.ts";
import { trashRoot } from "../worktrees/trash/place.ts";
import type { Removal } from "./removal.ts";
import { roomStamps } from "./stamps.ts";
import { withoutServer } from "./teardown.ts";

/** The paths that are acted on later, by table. Those in the text of a conversation stay as they were said. */
const STORED_PATHS = {
  agents: ["$.cwd", "$.team.checkout"],
  cohorts: ["$.checkout", "$.git.root", "$.git.directory"],
};

/** The room of a project that may be gone, or have left a link behind. */
export function roomOnceAt(path: string, home: string): KnownRoom {
  const real = (named: string): string => {
    const existing = ancestors(named).find(existsSync) ?? "/";
    return join(realpathSync(existing), relative(existing, named));
  };
  const given = resolve(path);
  // By the records and not by the directories' names, which a migration that was cut short may have changed.
  const rooms = knownRooms(home);
  const [room] = [given, join(real(dirname(given)), basename(given)), real(given)].flatMap((root) =>
    rooms.filter(({ record }) => record.root === root),
  );
  if (room) return room;
  throw new UserError("failed", `${given} has no room to migrate`, { fix: "find its old path with `rimz list --all`" });
}

/** Gives a closed room to its project's new place. Every step can be made twice, so one cut short is run again. */
export async function migrateRoom(
  room: KnownRoom,
  to: Workspace,
  { removal, schemas, env }: { removal: Removal; schemas: readonly Schema[]; env: Env },
) {
  const { state, record } = room;
  const target = findStateDirectory(removal.home, to);
  if (target.record) {
    throw new UserError("failed", `${to.root} already has a room, in ${target.state}`, {
      fix: "if you do not need that one's history, close it and move its directory away, then try again",
    });
  }
  if ((await listRooms([room], env))[0]?.running) {
    throw new UserError("failed", `the room of ${record.root} is still running`, {
      fix: `close its session, ${basename(state)}, then try again`,
    });
  }
  const moved = (path: string): string => {
    const isDone = isWithin(to.root, record.root) && isWithin(path, to.root);
    return isWithin(path, record.root) && !isDone ? to.root + path.slice(record.root.length) : path;
  };
  return withoutServer(state, async () => {
    const store = openStore(roomPaths(state).database, schemas);
    const count = (table: string): number => Number(store.db.query(`SELECT count(*) FROM ${table}`).values()[0]?.[0]);
    const counts = { messages: count("messages"), events: count("status_changes") };
    store.transaction(() => movePaths(store, moved));
    store.close();
    const trash = trashRoot(removal.home);
    moveTrash(join(trash, record.id), join(trash, to.id), moved);
    await removal.removeSocket(state);
    roomStamps(state).missing.clear();
    renameSync(state, target.state);
    writeFileSync(recordPath(target.state), JSON.stringify({ ...record, id: to.id, root: to.root }), { mode: 0o600 });
    return counts;
  });
}

function movePaths({ db }: Store, moved: (path: string) => string): void {
  for (const [table, fields] of Object.entries(STORED_PATHS)) {
    for (const field of fields) {
      const rows = db.query(`SELECT id, record ->> ?1 FROM ${table} WHERE record ->> ?1 IS NOT NULL`).values(field);
      const update = db.query(`UPDATE ${table} SET record = json_set(record, ?, ?) WHERE id = ?`);
      for (const [id, path] of rows as [string, string][]) update.run(field, moved(path), id);
    }
  }
  for (const [holder, path] of db.query("SELECT holder, path FROM checkout_holds").values() as [string, string][])
    db.query("UPDATE checkout_holds SET path = ? WHERE holder = ?").run(moved(path), holder);
}

/** A removed tree and its Git directory name each other, and come back where those names say. */
function moveTrash(from: string, to: string, moved: (path: string) => string): void {
  for (const id of listDirectory(from)) {
    const directory = join(from, id);
    const entry = readEntry(directory);
    if (!entry) continue;
    const [path, admin] = [moved(entry.path), moved(entry.admin)];
    const kept = entryPaths(directory);
    const pointers = {
      [join(kept.files, ".git")]: `gitdir: ${admin}\n`,
      [join(kept.admin, "gitdir")]: `${path}/.git\n`,
    };
    for (const [file, text] of Object.entries(pointers)) if (readText(file) !== undefined) writeFileSync(file, text);
    writeEntry(directory, { ...entry, path, admin });
    makeDirectory(to);
    renameSync(directory, join(to, id));
  }
}
