import type { Losses, LossParts } from "./losses.ts";
import { sketchOf, type TabSketch, waitingTabs } from "./sketch.ts";

/** Keeps a sketch of the room's tabs in the store, since a dead multiplexer cannot be asked for them. */
export class Sketcher {
  private text: string;
  private isDue = false;

  constructor(
    private readonly parts: LossParts,
    private readonly losses: Losses,
  ) {
    this.text = String(parts.store.db.query("SELECT tabs FROM room_sketch").values()[0]?.[0] ?? "[]");
    parts.presence.surveyed.on(() => this.schedule());
    parts.fleet.moved.on(() => this.schedule());
  }

  get tabs(): TabSketch[] {
    return JSON.parse(this.text);
  }

  private schedule(): void {
    if (this.isDue) return;
    this.isDue = true;
    setImmediate(() => {
      this.isDue = false;
      this.draw();
    });
  }

  private draw(): void {
    const { store, fleet, room } = this.parts;
    // A session that is dying must not replace the picture of the whole one.
    if (!room.layout || this.losses.isInDoubt) return;
    const live = [...fleet.live.values()];
    if (live.some(({ pane = "" }) => !room.panes.has(pane))) return;
    const { parked } = this.losses;
    const waiting = parked.length > 0 ? waitingTabs(this.tabs, parked, live) : [];
    // Until the offer is answered, the new session has nothing of its own to remember.
    if (parked.length > 0 && live.length === 0 && room.layout.tabs.length === 1) return;
    const text = JSON.stringify([...sketchOf(room.layout.tabs, live), ...waiting]);
    if (text === this.text) return;
    this.text = text;
    store.db.query("INSERT OR REPLACE INTO room_sketch VALUES (1, ?)").run(text);
  }
}
