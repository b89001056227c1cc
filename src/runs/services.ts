import { join } from "node:path";
import { roomPaths } from "../room/paths.ts";
import { Checks } from "./checks.ts";
import { Closer } from "./closer.ts";
import { IdleStops } from "./idle-stops.ts";
import type { Below, Parts } from "./parts.ts";
import { Reports } from "./reports.ts";
import { runMethods } from "./run-methods.ts";
import { Runs } from "./runs.ts";
import { Sayings } from "./sayings.ts";
import { stopMethods } from "./stop-methods.ts";
import { subagentMethods } from "./subagent-methods.ts";
import { Supervisor } from "./supervisor.ts";
import { waitMethods } from "./wait-methods.ts";

/** Joins the runs to the launches that start them, the fleet that they watch and the queue that they report through. */
export function runServices(below: Below) {
  const { store, fleet, room, launcher } = below;
  const runs = new Runs(store, fleet);
  const sayings = new Sayings(store, fleet, runs);
  const checks = new Checks(join(room.state, "checks"));
  const reports = new Reports({ ...below, runs }, roomPaths(room.state).out);
  const closer = new Closer({ ...below, runs, checks, reports }, (agent, error) =>
    supervisor.end(agent, "canceled", { error }),
  );
  const supervisor: Supervisor = new Supervisor({ ...below, runs, sayings, checks, closer });
  const idleStops = new IdleStops({ ...below, runs, closer });
  launcher.launched.on(({ prompted: agent, team, occasion, ...launch }) => {
    // A team sends a report of its own.
    if (team && occasion === "launch") return;
    if (agent && launch.purpose === "session" && launch.launcher && !launch.request.detach)
      runs.add({ ...launch, agent }, { reported: true });
  });

  const parts: Parts = { ...below, runs, sayings, checks, closer, supervisor, reports, idleStops };
  return {
    runs,
    idleStops,
    methods: { ...runMethods(parts), ...waitMethods(parts), ...stopMethods(parts), ...subagentMethods(parts) },
    start: (): void => supervisor.start(),
    tick: (): void => idleStops.tick(),
    sweep(): void {
      store.transaction(() => {
        for (const run of runs.expire()) {
          sayings.forget(run.agent);
          reports.removeAnswer(run);
        }
      });
    },
  };
}
