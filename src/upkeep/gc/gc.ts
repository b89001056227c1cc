import { errorMessage } from "../../os/errors.ts";
import { roomPaths } from "../../room/paths.ts";
import { type KnownRoom, knownRooms, recordPath } from "../../room/record.ts";
import { findDamage } from "../../store/damage.ts";
import { refuseNewerRoom } from "../stored-room.ts";
import { sweepEvents, sweepRuntime, sweepTempUnits, sweepUnfinishedWrites } from "./files.ts";
import type { Failure, Order, Scope } from "./scope.ts";
import { sweepWorkspaces, unreadableRooms } from "./workspaces.ts";
import { sweepTrash, sweepWorktrees } from "./worktrees.ts";

export type Collected = Awaited<ReturnType<typeof collect>>;

/** Sweeps each area in turn. `begin` is told the name of each. */
export async function collect(order: Order, begin: (area: string) => void) {
  const { rooms, retained } = order.all
    ? roomsOfMachine(order)
    : { rooms: order.room ? [order.room] : [], retained: [] };
  let scope: Scope = { ...order, rooms };
  const area = <Result>(name: string, sweep: (scope: Scope) => Result): Result => {
    begin(name);
    return sweep(scope);
  };
  // Before the worktrees, whose removal also empties the trash, and counts nothing.
  const trash = await area("worktree trash", sweepTrash);
  const worktrees = await area("worktrees", sweepWorktrees);
  const workspaces = order.all ? { ...(await area("workspaces", sweepWorkspaces)), retained } : undefined;
  scope = {
    ...scope,
    rooms: rooms.filter(({ state }) => !workspaces?.removed.some(({ room }) => room.state === state)),
  };
  const files = {
    runtime: await area("runtime", sweepRuntime),
    temps: await area("temp files", sweepUnfinishedWrites),
    units: await area("agent files", sweepTempUnits),
    events: await area("event log", sweepEvents),
  };
  const database = area("database", ({ room }) => room && { damage: damageOf(room) });
  const reclaimed = [trash, ...worktrees.removed, ...(workspaces?.removed ?? []), ...Object.values(files)];
  return {
    trash,
    worktrees,
    workspaces,
    ...files,
    database,
    bytes: reclaimed.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

/** `retained` are those that no area may touch. What the original RimZ wrote is in neither list. */
function roomsOfMachine({ removal, schemas }: Order): { rooms: KnownRoom[]; retained: Failure[] } {
  const retained = unreadableRooms(removal.home).map((path) => ({ path, error: "its record cannot be read" }));
  const rooms = knownRooms(removal.home).filter(({ state }) => {
    try {
      const refusal = removal.refusal(recordPath(state));
      if (refusal) throw new Error(refusal);
      refuseNewerRoom(state, schemas);
      return true;
    } catch (error) {
      retained.push({ path: state, error: errorMessage(error) });
      return false;
    }
  });
  return { rooms, retained };
}

function damageOf({ state }: KnownRoom): string | undefined {
  return findDamage(roomPaths(state).database);
}
