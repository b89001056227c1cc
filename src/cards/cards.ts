import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import { Emitter } from "../os/emitter.ts";
import type { Settings } from "../room/settings.ts";
import { type Card, makeCard } from "./card.ts";

/** The cards of the live agents. A card stays the same object until something on it changes. */
export class Cards {
  readonly changed = new Emitter();
  private made = new WeakMap<Agent, Card>();
  private list: Card[] | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly places: Places,
    private readonly settings: Settings,
  ) {
    fleet.changed.on((agents) => {
      // A turn may have moved its checkout to another branch.
      const moved = places.refresh(agents.filter((agent) => this.hasJustFinished(agent)).map((agent) => agent.cwd));
      this.invalidate(moved);
    });
    settings.changed.on(() => this.invalidate(true));
  }

  get all(): Card[] {
    this.list ??= Array.from(this.fleet.live.values(), (agent) => this.of(agent));
    return this.list;
  }

  of(agent: Agent): Card {
    return this.made.getOrInsertComputed(agent, () =>
      makeCard(agent, this.places.of(agent.cwd), this.settings.config, Date.now()),
    );
  }

  tick(): void {
    const now = Date.now();
    if (this.all.some((card) => card.staleAt <= now)) this.invalidate(true);
  }

  /** For what changes with no event: ages, and branches that the user switched. */
  invalidate(all: boolean): void {
    if (all) this.made = new WeakMap();
    this.list = undefined;
    this.changed.emit();
  }

  private hasJustFinished({ verdict, since, activity }: Agent): boolean {
    return verdict.status === "success" && since === activity.lastAt;
  }
}
