import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import { Emitter } from "../os/emitter.ts";
import type { Settings } from "../room/settings.ts";
import { type Card, makeCard, needsUser } from "./card.ts";

/** `urgent` when an agent has just come to need the user; `aged` when only time has passed. */
export type Change = "urgent" | "routine" | "aged";

/** The cards of the live agents. A card stays the same object until something on it changes. */
export class Cards {
  readonly changed = new Emitter<Change>();
  private made = new WeakMap<Agent, Card>();
  private staleAt: number | undefined;
  private list: Card[] | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly places: Places,
    private readonly settings: Settings,
  ) {
    fleet.changed.on((agents) => {
      // A turn may have moved its checkout to another branch.
      const moved = places.refresh(agents.filter((agent) => this.hasJustFinished(agent)).map((agent) => agent.cwd));
      if (moved) this.made = new WeakMap();
      this.announce(agents.some((agent) => needsUser(this.of(agent))) ? "urgent" : "routine");
    });
    settings.changed.on(() => this.remake("routine"));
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
    this.staleAt ??= this.all.reduce((first, card) => Math.min(first, card.staleAt), Infinity);
    if (this.staleAt <= Date.now()) this.remake("urgent");
  }

  /** For what changes with no event: ages, and branches that the user switched. */
  remake(change: Change): void {
    this.made = new WeakMap();
    this.announce(change);
  }

  private announce(change: Change): void {
    this.list = undefined;
    this.staleAt = undefined;
    this.changed.emit(change);
  }

  private hasJustFinished({ verdict, since, activity }: Agent): boolean {
    return verdict.status === "success" && since === activity.lastAt;
  }
}
