import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import { Emitter } from "../os/emitter.ts";
import type { Settings } from "../room/settings.ts";
import type { IdleStops } from "../runs/idle-stops.ts";
import type { Runs } from "../runs/runs.ts";
import type { Store } from "../store/store.ts";
import type { Boards } from "../teams/boards.ts";
import type { Cohorts } from "../teams/cohorts.ts";
import { type Card, makeCard, needsUser } from "./card.ts";
import { pipelineOf, quietSince } from "./cohort.ts";
import { subagentOf } from "./subagents.ts";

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
    private readonly ties: { runs: Runs; idleStops: IdleStops; store: Store; cohorts: Cohorts; boards: Boards },
  ) {
    const renew = (id: string): void => {
      if (this.forget(id)) this.announce("routine");
    };
    ties.idleStops.changed.on(renew);
    ties.runs.changed.on(
      ({ type, launcher = "" }) => type === "subagent" && ties.store.afterCommit(() => renew(launcher)),
    );
    ties.cohorts.changed.on((cohort) => {
      for (const { id } of ties.cohorts.membersOf(cohort)) this.forget(id);
      this.announce("routine");
    });
    fleet.changed.on((agents) => {
      for (const agent of agents) {
        if (agent.parent !== undefined) this.forget(agent.parent);
        // Whether a stage has stalled depends on every member, and shows on its owner's card.
        if (agent.team) this.forget(this.teamTies(agent).pipeline?.owner?.id ?? "");
      }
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

  /** Without the subagents that their parents' cards show. */
  get roots(): Card[] {
    return this.all.filter(({ agent: { parent } }) => parent === undefined || !this.fleet.live.has(parent));
  }

  of(agent: Agent): Card {
    const { runs, idleStops } = this.ties;
    return this.made.getOrInsertComputed(agent, () =>
      makeCard(agent, this.places.of(agent.cwd), this.settings.config, Date.now(), {
        subagents: runs.childrenOf(agent.id).map((run) => subagentOf(run, this.fleet.live.get(run.agent))),
        idleStop: idleStops.of(agent.id),
        ...this.teamTies(agent),
      }),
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

  private teamTies({ id, team, ended }: Agent) {
    const { cohorts, boards } = this.ties;
    const cohort = ended ? undefined : cohorts.get(team?.cohort);
    const pipeline = cohort && pipelineOf(cohorts, cohort, boards.of(cohort.checkout));
    const isOwner = pipeline !== undefined && pipeline.owner?.id === id;
    return {
      pipeline,
      teamQuietSince: isOwner ? quietSince(cohorts.membersOf(pipeline.cohort), pipeline.progress) : undefined,
    };
  }

  private forget(id: string): boolean {
    const agent = this.fleet.live.get(id);
    if (agent) this.made.delete(agent);
    return agent !== undefined;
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
