import { Cards } from "../cards/cards.ts";
import { cardMethods } from "../cards/methods.ts";
import { markCardsRead } from "../cards/reading.ts";
import { teamMethods } from "../cards/team-methods.ts";
import { controlMethods } from "../fleet/control.ts";
import { fleetSchema } from "../fleet/schema.ts";
import { fleetServices } from "../fleet/services.ts";
import { removeUnusedLaunchFiles } from "../launch/launch-file.ts";
import { Launcher } from "../launch/launcher.ts";
import { launchMethods } from "../launch/methods.ts";
import { rebirthSchema } from "../launch/rebirth/schema.ts";
import { rebirthServices } from "../launch/rebirth/services.ts";
import { askServices } from "../messages/asks/services.ts";
import { paneServices } from "../messages/panes/services.ts";
import { messagesSchema } from "../messages/schema.ts";
import { messageServices } from "../messages/services.ts";
import { type Env, rimzHome } from "../os/paths.ts";
import { roomMethods } from "../room/methods.ts";
import { roomPaths } from "../room/paths.ts";
import type { RoomRecord } from "../room/record.ts";
import { Room } from "../room/room.ts";
import { Settings } from "../room/settings.ts";
import { callsSchema } from "../rpc/calls.ts";
import { Waits } from "../rpc/waits.ts";
import { runsSchema } from "../runs/schema.ts";
import { runServices } from "../runs/services.ts";
import { sidebarMethods } from "../sidebar/methods.ts";
import { Docking } from "../sidebar/panes/docking.ts";
import { Sidebars } from "../sidebar/panes/sidebars.ts";
import { markTabs } from "../sidebar/panes/tab-marks.ts";
import { RoomView } from "../sidebar/room-view.ts";
import { Signals, signalsSchema } from "../signals/signals.ts";
import { installHookScript } from "../spool/hook-script.ts";
import { Spool, spoolSchema } from "../spool/spool.ts";
import { openStore } from "../store/damage.ts";
import { teamsSchema } from "../teams/schema.ts";
import { teamServices } from "../teams/services.ts";
import { transcriptSchema } from "../transcript/schema.ts";
import { transcriptServices } from "../transcript/services.ts";
import { upkeepServices } from "../upkeep/services.ts";
import { worktreesSchema } from "../worktrees/schema.ts";
import { worktreeServices } from "../worktrees/services.ts";
import { Rewinder } from "./rewind.ts";

export type Features = ReturnType<typeof assemble>;
export type RoomMethods = Features["methods"];

export const schemas = [
  callsSchema,
  spoolSchema,
  fleetSchema,
  messagesSchema,
  worktreesSchema,
  runsSchema,
  signalsSchema,
  teamsSchema,
  transcriptSchema,
  rebirthSchema,
];

/** Builds each feature of a room's server and hands it the ones beneath it. */
export function assemble(state: string, record: RoomRecord, env: Env) {
  const home = rimzHome(env);
  const paths = roomPaths(state);
  const store = openStore(paths.database, schemas);
  const waits = new Waits(store);
  const settings = new Settings(env);
  const spool = new Spool(paths.spool, store);
  const room = new Room(home, state, record, settings);
  // Ahead of the fleet's own listener.
  spool.delivered.on(({ at }) => rewinder.beforeReport(at));
  const agents = fleetServices(store, room, spool, env);
  const { methods: messageMethods, ...messages } = messageServices({ ...agents, store, settings, room, spool, waits });
  const below = { ...agents, ...messages, store, settings, room, spool, waits, env };
  const worktrees = worktreeServices(below);
  const sidebarFor = (width: number) => docking.sidebarFor(width);
  const launcher = new Launcher({ ...below, sidebarFor });
  const { losses, ...rebirth } = rebirthServices({ ...below, launcher, sidebarFor, holds: worktrees.holds });
  const supervision = runServices({ ...below, launcher });
  const { runs, idleStops } = supervision;
  const rewinder: Rewinder = new Rewinder({ ...below, runs });
  const stop = supervision.methods["agents.stop"].run;
  const teams = teamServices({ ...below, launcher, runs, stop, signals: new Signals(store) });
  const { cohorts, boards, flipped } = teams;
  const cards = new Cards(agents.fleet, agents.places, settings, { runs, idleStops, store, cohorts, boards });
  const parts = { ...below, launcher, runs, cards, cohorts, boards, flipped, standings: worktrees.standings, losses };

  markCardsRead(cards, agents.fleet, room);
  markTabs(room, cards);
  const view = new RoomView(parts);
  const docking: Docking = new Docking(room, settings, paths.sidebars);
  new Sidebars(room, view, settings, paths.sidebars);

  const transcript = transcriptServices(parts);
  const upkeep = upkeepServices({ ...parts, docking });

  return {
    fleet: agents.fleet,
    store,
    room,
    spool,
    waits,
    methods: {
      ...roomMethods(room, () => docking.settled()),
      ...controlMethods(parts),
      ...launchMethods({ ...parts, worktrees }),
      ...rebirth.methods,
      ...messageMethods,
      ...askServices(parts).methods,
      ...paneServices(parts).methods,
      ...worktrees.methods,
      ...supervision.methods,
      ...teams.methods,
      ...teamMethods(parts),
      ...transcript.methods,
      ...cardMethods({ ...parts, transcript }),
      ...sidebarMethods(view, parts),
      ...upkeep.methods,
    },
    async start(): Promise<void> {
      installHookScript(home);
      await upkeep.start();
      await agents.start();
      if (room.layout) await room.assertSetup();
      messages.courier.start();
      worktrees.start();
      supervision.start();
      teams.start();
      transcript.start();
    },
    /** Once a second. */
    tick(): void {
      rewinder.check();
      agents.tick();
      cards.tick();
      supervision.tick();
    },
    /** Once a minute. */
    sweep(): void {
      agents.sweep();
      supervision.sweep();
      upkeep.sweep();
      spool.removeOrphans();
      removeUnusedLaunchFiles(paths.launches);
      cards.remake("aged");
    },
    close(): void {
      messages.courier.stop();
      transcript.close();
      room.disconnect();
      store.close();
    },
  };
}
