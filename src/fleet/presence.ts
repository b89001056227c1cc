import { adapterFor } from "../adapters/registry.ts";
import type { Pane } from "../mux/multiplexer.ts";
import { Emitter } from "../os/emitter.ts";
import { isRunning, pidExists } from "../os/process.ts";
import type { Ending } from "../room/ending.ts";
import type { Room } from "../room/room.ts";
import type { Spool } from "../spool/spool.ts";
import type { Adoption } from "./adoption.ts";
import { type Agent, changeSession } from "./agent.ts";
import type { Fleet } from "./fleet.ts";
import type { Intake } from "./intake.ts";
import { PanePrograms } from "./pane-programs.ts";
import type { Transcripts } from "./transcripts.ts";

/** How long a launched agent may take to report its pid. */
export const START_MS = 20_000;

interface Parts {
  fleet: Fleet;
  room: Room;
  spool: Spool;
  adoption: Adoption;
  intake: Intake;
  transcripts: Transcripts;
}

/** What a listing showed: the multiplexer server that has the session, or how the last session ended. */
export interface Survey {
  instance: string | undefined;
  ending: Ending | undefined;
  at: number;
}

interface WatchList {
  /** Agents whose end nothing would report. */
  unannounced: Agent[];
  barePanes: Pane[];
}

function isGone({ process, registeredAt }: Agent): boolean {
  return process ? !pidExists(process.pid) : Date.now() - registeredAt > START_MS;
}

/** Keeps the fleet in step with the panes: who has arrived, who has gone, and what the titles say. */
export class Presence {
  readonly programs = new PanePrograms();
  /** Fires once a listing has been applied. */
  readonly surveyed = new Emitter<Survey>();
  private readonly missed = new Set<string>();
  private watching: WatchList | undefined;
  private survey: Promise<void> = Promise.resolve();

  constructor(private readonly parts: Parts) {
    const forget = (): void => {
      this.watching = undefined;
    };
    parts.fleet.moved.on(forget);
    parts.room.looked.on(forget);
  }

  start(): Promise<void> {
    const { room, fleet } = this.parts;
    room.looked.on(() => {
      this.survey = this.applyListing();
    });
    // While no server ran, a pid may have been given to another process.
    this.endWhere((agent) => agent.process !== undefined && !isRunning(agent.process));
    fleet.changed.on((agents) => {
      if (agents.some(({ ended, pane }) => ended || (pane !== undefined && !room.panes.has(pane)))) room.lookAgain();
    });
    return this.refresh();
  }

  /** Resolves once the fleet reflects the panes as they are now. */
  async refresh(): Promise<void> {
    await this.parts.room.look();
    await this.surveyDone();
  }

  /** Resolves once the last listing has been applied. */
  surveyDone(): Promise<void> {
    return this.survey;
  }

  /** The work panes that hold no agent. */
  get barePanes(): Pane[] {
    return this.watchList.barePanes;
  }

  /** Once a second. SIGKILL fires no hook, and a shell's next program raises no event. */
  tick(): void {
    const { unannounced, barePanes } = this.watchList;
    if (unannounced.some(isGone)) this.endWhere(isGone);
    const { room } = this.parts;
    if (room.layout?.attached && barePanes.some((pane) => this.programs.hasMovedOn(pane))) room.lookAgain();
  }

  /** Now and then, for an end whose announcement was lost. */
  sweep(): void {
    this.endWhere(isGone);
  }

  private get watchList(): WatchList {
    if (this.watching) return this.watching;
    const { fleet, room } = this.parts;
    const agents = [...fleet.live.values()];
    const taken = new Set(agents.map((agent) => agent.pane));
    // A launch file reports its agent's end, and if it is killed itself its pane closes.
    const announces = ({ launch, process, pane }: Agent): boolean =>
      launch !== undefined && process !== undefined && process.group === room.panes.get(pane ?? "")?.pid;
    this.watching = {
      unannounced: agents.filter((agent) => !announces(agent)),
      barePanes: this.workPanes().filter((pane) => !taken.has(pane.id)),
    };
    return this.watching;
  }

  private workPanes(): Pane[] {
    return [...this.parts.room.panes.values().filter((pane) => !pane.sidebar)];
  }

  private async endWhere(hasGone: (agent: Agent) => boolean): Promise<void> {
    const { fleet, spool } = this.parts;
    const gone = [...fleet.live.values().filter(hasGone)];
    if (gone.length === 0) return;
    // Its last reports, and its exit code, may still be waiting.
    await spool.drain();
    fleet.write(() => {
      for (const { id, process } of gone) {
        const agent = fleet.live.get(id);
        if (agent && hasGone(agent))
          fleet.end(id, {
            source: "process",
            cause: process ? "its process ended" : "it never started",
            at: Date.now(),
          });
      }
    });
  }

  private async applyListing(): Promise<void> {
    const { fleet, room, spool, adoption } = this.parts;
    const { panes, lookedAt: at } = room;
    const instance = room.layout && room.record.server?.instance;
    const { ending } = room.record;
    const known = [...fleet.live.values()];
    const taken = new Set(known.map((agent) => agent.pane));
    const sightings = this.programs.update(this.workPanes(), (pane) => taken.has(pane.id));
    // After the sightings: a launch reports its pid before it becomes the agent, and must not be adopted as a stranger.
    await spool.drain();
    fleet.write(() => {
      for (const agent of known) {
        if (agent.muxInstance === instance && !this.hasLostPane(agent, panes)) continue;
        fleet.end(agent.id, {
          source: "process",
          cause: instance ? "its pane closed" : "the room closed",
          at: Date.now(),
        });
      }
      for (const { adapter, pid } of sightings) adoption.identify(adapter, pid);
      // The newest agent of a pane is the one that sets its title.
      for (const [pane, agent] of new Map(fleet.live.values().map((agent) => [panes.get(agent.pane ?? ""), agent]))) {
        if (pane) this.readTitle(agent, pane.title, at);
      }
    });
    this.surveyed.emit({ instance, ending, at });
  }

  /** A pane that an agent has just reported from may be newer than the listing, so it is missed only the second time. */
  private hasLostPane({ id, pane }: Agent, panes: ReadonlyMap<string, Pane>): boolean {
    const wasMissed = this.missed.delete(id);
    if (pane === undefined || panes.get(pane)?.dead === false) return false;
    if (wasMissed) return true;
    this.missed.add(id);
    this.parts.room.lookAgain();
    return false;
  }

  private readTitle(agent: Agent, title: string, at: number): void {
    const { fleet, intake, transcripts } = this.parts;
    const { level, session } = adapterFor(agent.kind)?.readTitle?.(title) ?? { level: agent.activity.level?.value };
    // The user can look into a child's thread without leaving the parent's.
    if (session && agent.activity.children.some((child) => child.id.startsWith(session))) return;
    if (session && session !== agent.titleSession) {
      const left = agent.session !== undefined && !agent.session.startsWith(session);
      fleet.update(agent.id, (current) => ({
        ...(left ? changeSession(current, undefined, at) : current),
        titleSession: session,
      }));
      intake.claim(agent, session);
    }
    if (level === agent.activity.level?.value) return;
    transcripts.catchUp(agent.id);
    fleet.apply(agent.id, { type: "level", level, at, source: "title" });
  }
}
