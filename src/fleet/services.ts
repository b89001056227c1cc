import type { Env } from "../os/paths.ts";
import type { Room } from "../room/room.ts";
import type { Spool } from "../spool/spool.ts";
import type { Store } from "../store/store.ts";
import { Adoption } from "./adoption.ts";
import { Directory } from "./directory.ts";
import { Fleet } from "./fleet.ts";
import { Intake } from "./intake.ts";
import { Places } from "./places.ts";
import { Presence } from "./presence.ts";
import { StatusFiles } from "./status-files.ts";
import { Transcripts } from "./transcripts.ts";

/** Joins the fleet to everything that tells it about its agents. */
export function fleetServices(store: Store, room: Room, spool: Spool, env: Env) {
  const fleet = new Fleet(store);
  const places = new Places(room.record.root);
  const adoption = new Adoption(fleet, room, env);
  const intake = new Intake(fleet, adoption, store);
  const statusFiles = new StatusFiles(fleet, spool);
  const transcripts = new Transcripts(fleet, spool);
  const presence = new Presence({ fleet, room, spool, adoption, intake, transcripts });
  spool.delivered.on((delivery) => intake.receive(delivery));
  spool.batchEnded.on(() => fleet.save());

  return {
    fleet,
    places,
    presence,
    directory: new Directory(fleet, room, places, adoption),
    async start(): Promise<void> {
      // What was reported while no server ran comes before what is true now, and needs the panes to be placed.
      await room.look();
      await spool.start();
      statusFiles.start();
      transcripts.start();
      await presence.start();
    },
    tick(): void {
      presence.tick();
      statusFiles.retry();
    },
    sweep(): void {
      presence.sweep();
      intake.dropOldUnclaimed();
      places.forget();
    },
  };
}
