import * as v from "valibot";
import { planStop } from "../fleet/control.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { dropEvents } from "../fleet/sweep.ts";
import type { Losses } from "../launch/rebirth/losses.ts";
import type { Env } from "../os/paths.ts";
import { endProcesses } from "../os/process.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import { method } from "../rpc/method.ts";
import type { Runs } from "../runs/runs.ts";
import type { Docking } from "../sidebar/panes/docking.ts";
import type { Store } from "../store/store.ts";
import { DailySweep } from "./daily.ts";
import { roomStamps } from "./stamps.ts";

interface Parts {
  store: Store;
  fleet: Fleet;
  room: Room;
  runs: Runs;
  losses: Losses;
  settings: Settings;
  docking: Docking;
  env: Env;
}

export type UpkeepMethods = ReturnType<typeof upkeepServices>["methods"];

const RESET_CAUSE = "the room was reset";
const GRACE_MS = 2000;

export function upkeepServices(parts: Parts) {
  const { store, fleet, room, runs, losses, docking } = parts;
  const daily = new DailySweep(parts);
  const ended = { agents: 0, runs: 0 };

  /** The panes have gone already. Doing it again after a crash does no harm. */
  async function finishReset(): Promise<void> {
    const { reset } = roomStamps(room.state);
    const at = reset.read();
    if (at === undefined) return;
    const agents = [...fleet.live.values()];
    const running = [...runs.active.values().filter(({ status }) => status === "running")];
    // An agent that outlived its multiplexer was in no pane for the teardown to find.
    await endProcesses(
      agents.flatMap((agent) => planStop(room, agent).processes),
      GRACE_MS,
    );
    fleet.write(() => {
      for (const { agent } of running)
        runs.change(agent, { status: "canceled", stage: "ending", error: RESET_CAUSE, endedAt: at });
      for (const { id } of agents) fleet.end(id, { source: "process", cause: RESET_CAUSE, at });
      losses.giveUp(losses.all, RESET_CAUSE);
    });
    reset.clear();
    Object.assign(ended, { agents: agents.length, runs: running.length });
  }

  return {
    methods: {
      /** What this server ended for a reset when it started. */
      "upkeep.resetOutcome": method(v.object({}), () => ended),
      "upkeep.dropEvents": method(v.object({ through: v.number(), before: v.number() }), (archived) =>
        dropEvents(store, archived),
      ),
      "upkeep.repairSidebars": method(v.object({ since: v.number() }), ({ since }) => docking.repairAll(since)),
    },
    /** Comes before the fleet looks at the panes, and gives their loss another cause. */
    start: finishReset,
    sweep: (): void => daily.consider(),
  };
}
