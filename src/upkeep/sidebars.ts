import { errorMessage } from "../os/errors.ts";
import { type Env, rimzHome } from "../os/paths.ts";
import { listRooms } from "../room/listing.ts";
import { knownRooms } from "../room/record.ts";
import { probeServer } from "./probe.ts";
import { upkeepClient } from "./stored-room.ts";
import { withoutServer } from "./teardown.ts";

/** The counts are of tabs. `restarted` means that the room's server was frozen, and so every sidebar with it. */
export interface Repair {
  room: string;
  restarted: boolean;
  recovered: number;
  closed: number;
  restored: number;
  failed: number;
  error: string | null;
}

/** Repairs the sidebars of every running room. One room's failure does not hold back the others. */
export async function repairSidebars(env: Env): Promise<Repair[]> {
  const rooms = (await listRooms(knownRooms(rimzHome(env)), env)).filter(({ running }) => running);
  const since = Date.now();
  return Promise.all(
    rooms.map(async ({ state, sessionName: room }) => {
      const restarted = (await probeServer(state)) === "silent";
      try {
        if (restarted) await withoutServer(state, async () => {});
        const counts = await upkeepClient(state, env).call("upkeep.repairSidebars", { since });
        return { room, restarted, ...counts, error: null };
      } catch (error) {
        return { room, restarted, recovered: 0, closed: 0, restored: 0, failed: 0, error: errorMessage(error) };
      }
    }),
  );
}
