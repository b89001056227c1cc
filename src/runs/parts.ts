import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import type { Presence } from "../fleet/presence.ts";
import type { Launcher } from "../launch/launcher.ts";
import type { Deadlocks } from "../messages/deadlocks.ts";
import type { Keyboard } from "../messages/keyboard.ts";
import type { Queue } from "../messages/queue.ts";
import type { Receipts } from "../messages/receipts.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import type { Waits } from "../rpc/waits.ts";
import type { Store } from "../store/store.ts";
import type { Checks } from "./checks.ts";
import type { Closer } from "./closer.ts";
import type { IdleStops } from "./idle-stops.ts";
import type { Reports } from "./reports.ts";
import type { Runs } from "./runs.ts";
import type { Sayings } from "./sayings.ts";
import type { Supervisor } from "./supervisor.ts";

/** The features that runs are built on. */
export interface Below {
  store: Store;
  waits: Waits;
  settings: Settings;
  room: Room;
  fleet: Fleet;
  places: Places;
  presence: Presence;
  directory: Directory;
  queue: Queue;
  deadlocks: Deadlocks;
  receipts: Receipts;
  keyboard: Keyboard;
  launcher: Launcher;
}

/** What the calls of this folder work with. */
export interface Parts extends Below {
  runs: Runs;
  sayings: Sayings;
  checks: Checks;
  closer: Closer;
  supervisor: Supervisor;
  reports: Reports;
  idleStops: IdleStops;
}
