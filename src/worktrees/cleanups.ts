import type { Agent } from "../fleet/agent.ts";
import { exitCodeOf } from "../fleet/exit.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import type { Presence } from "../fleet/presence.ts";
import { gitDirectories } from "../git/checkout.ts";
import { buildExecutable } from "../os/build.ts";
import { ifPresent } from "../os/files.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import type { Room } from "../room/room.ts";
import type { Store } from "../store/store.ts";
import { readMark } from "./repository.ts";

export interface CleanupParts {
  store: Store;
  fleet: Fleet;
  places: Places;
  presence: Presence;
  room: Room;
}

interface Row {
  id: number;
  path: string;
  pane: string;
  mux_instance: string;
  due_at: number;
}

/** A dying multiplexer closes its panes before it goes, and a stopped agent's processes take a moment to end. */
const SETTLE_MS = 2500;

/** The exit code after the signal that a closing pane sends. */
const HUNG_UP = 129;

/** Any other exit that its launch lived to report is a quit or a crash. */
function endedByItself({ ended }: Agent): boolean {
  return ended?.source === "launch" || (exitCodeOf(ended) ?? HUNG_UP) !== HUNG_UP;
}

/**
 * Offers a tree for removal once an agent's pane in it has closed. A row stands for each offer until it has been
 * judged. Judging twice is harmless, so a row that a killed server left is simply taken up again.
 */
export class Cleanups {
  private timer: Timer | undefined;
  private isBusy = false;

  constructor(
    private readonly parts: CleanupParts,
    private readonly environment: () => Env,
  ) {
    const { store, fleet, places } = parts;
    fleet.left.on((agent) => {
      const { checkout, isMain } = places.of(agent.cwd);
      if (checkout === undefined || isMain || agent.pane === undefined || endedByItself(agent)) return;
      if (!ifPresent(() => readMark(gitDirectories(checkout).own))) return;
      const insert = store.db.query("INSERT INTO worktree_cleanups VALUES (NULL, ?, ?, ?, ?)");
      insert.run(checkout, agent.pane, agent.muxInstance, Date.now() + SETTLE_MS);
      store.afterCommit(() => this.schedule());
    });
    // A room that is opened again may find its multiplexer the same, and needs its trees for recovery.
    parts.presence.surveyed.on(() => {
      if (!parts.room.layout) store.db.query("DELETE FROM worktree_cleanups").run();
    });
  }

  schedule(): void {
    clearTimeout(this.timer);
    const row = this.parts.store.db.query<Row, []>("SELECT * FROM worktree_cleanups ORDER BY id LIMIT 1").get();
    if (!row || this.isBusy) return;
    this.timer = setTimeout(() => this.take(row), Math.max(0, row.due_at - Date.now()));
  }

  private async take(row: Row): Promise<void> {
    this.isBusy = true;
    await this.cleanUp(row).catch((error) => log(`could not clean up ${row.path}`, error));
    this.parts.store.db.query("DELETE FROM worktree_cleanups WHERE id = ?").run(row.id);
    this.isBusy = false;
    this.schedule();
  }

  private async cleanUp({ path, pane, mux_instance }: Row): Promise<void> {
    const { room, presence } = this.parts;
    await presence.refresh();
    if (!room.layout || room.record.server?.instance !== mux_instance || room.panes.get(pane)?.dead === false) return;
    // In a process of its own, since it reads every file of the tree.
    const child = Bun.spawn([buildExecutable(), "worktree", "clean-up", path], {
      cwd: room.record.root,
      env: this.environment(),
      stdio: ["ignore", 2, 2],
    });
    await child.exited;
  }
}
