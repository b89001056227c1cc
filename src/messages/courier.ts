import { Emitter } from "../os/emitter.ts";
import { log } from "../os/log.ts";
import type { Store } from "../store/store.ts";
import { type Blocker, blockerOf, hasFinished } from "./gate.ts";
import type { Message } from "./message.ts";
import { type Office, Round } from "./round.ts";

interface Route {
  round: Round;
  running: boolean;
  again: boolean;
  pauseMs: number;
  timer?: Timer;
}

/** Nothing announces that a screen has changed, so it is looked at again: soon at first, then ever more slowly. */
const PAUSE_MS = { first: 3, longest: 500 };
/** A timer does not run while the machine sleeps. */
const LONGEST_SLEEP_MS = 30_000;

/** Decides when each agent's messages get their next step. It does nothing for an agent that has none. */
export class Courier {
  /** Fires after each step, which may have found a new blocker. */
  readonly stepped = new Emitter();
  private readonly routes = new Map<string, Route>();
  /** Open messages that are still `--after` some agent. */
  private readonly conditional = new Map<string, Message>();
  private isStopped = true;

  constructor(
    private readonly office: Office,
    store: Store,
  ) {
    const { queue, fleet } = office;
    const track = (message: Message): void => {
      const waits = message.status === "queued" && message.after.some(({ met }) => !met);
      if (waits) this.conditional.set(message.id, message);
      else this.conditional.delete(message.id);
    };
    for (const agent of queue.recipients) queue.openFor(agent).forEach(track);
    queue.changed.on((message) => {
      track(message);
      store.afterCommit(() => this.wake(message.agent ?? ""));
    });
    fleet.changed.on((agents) => {
      for (const { id } of agents) this.wake(id);
      if (this.conditional.size > 0) queueMicrotask(() => this.meetConditions());
    });
  }

  start(): void {
    this.isStopped = false;
    this.meetConditions();
    for (const id of this.office.fleet.live.keys()) this.wake(id);
  }

  stop(): void {
    this.isStopped = true;
  }

  /** What keeps an open message from its agent. Undefined while it is on its way. */
  blockerOf(message: Message): Blocker | undefined {
    const { queue, fleet } = this.office;
    const agent = fleet.live.get(message.agent ?? "");
    if (!agent || message.status === "sent") return undefined;
    const known = message.status === "queued" && blockerOf(message, queue.openFor(agent.id), agent, Date.now());
    return known || this.routes.get(agent.id)?.round.blocker;
  }

  private meetConditions(): void {
    const { queue, fleet } = this.office;
    for (const { id, after, gate } of [...this.conditional.values()]) {
      const now = after.map((condition) => {
        const agent = fleet.live.get(condition.agent);
        const isMet = !condition.met && agent && hasFinished(agent, queue.openFor(agent.id), gate, Date.now());
        return isMet ? { ...condition, met: true } : condition;
      });
      const met = now.filter((condition, at) => condition !== after[at]).map(({ address }) => address);
      if (met.length > 0) queue.change(id, { after: now }, { method: "after", reason: `${met.join(", ")} finished` });
    }
  }

  private wake(id: string, pauseMs = PAUSE_MS.first): void {
    const { queue, fleet } = this.office;
    const agent = fleet.live.get(id);
    const hasWork =
      agent && (queue.openFor(id).length > 0 || queue.composerOf(id).draftAside || agent.verdict.ask?.afterTurn);
    const known = this.routes.get(id);
    if (known?.running) {
      known.again = true;
      return;
    }
    clearTimeout(known?.timer);
    if (!hasWork || this.isStopped) {
      this.routes.delete(id);
      return;
    }
    const route = { round: known?.round ?? new Round(this.office, id), running: true, again: false, pauseMs };
    this.routes.set(id, route);
    queueMicrotask(() => this.step(id, route));
  }

  private async step(id: string, route: Route): Promise<void> {
    const looksAgain = await route.round.run().catch((error) => {
      // Its pane or the multiplexer has most likely gone. What was stored says how far the step got.
      if (route.round.blocker?.check !== "pane") log(`could not type to ${id}`, error);
      route.round.blocker = { check: "pane" };
      return true;
    });
    route.running = false;
    this.stepped.emit();
    if (route.again) return this.wake(id);
    const delay = Math.min(looksAgain ? route.pauseMs : Infinity, this.nextOpening(id) - Date.now());
    const pauseMs = Math.min(PAUSE_MS.longest, route.pauseMs * 1.4);
    if (delay < Infinity) route.timer = setTimeout(() => this.wake(id, pauseMs), Math.min(LONGEST_SLEEP_MS, delay));
  }

  /** When the clock alone next lets a message through. */
  private nextOpening(id: string): number {
    const now = Date.now();
    const open = this.office.queue.openFor(id);
    const agent = this.office.fleet.live.get(id);
    const times = open.flatMap(({ notBefore = 0, pacedUntil = 0 }) => Math.max(notBefore, pacedUntil));
    const first = open.find((message, at) => message.status === "queued" && (times[at] ?? 0) <= now);
    const blocker = first && agent && blockerOf(first, open, agent, now);
    // One that has just opened has no blocker, and no event is to come for it.
    if (first && !blocker) return now + PAUSE_MS.longest;
    const until = (blocker && "until" in blocker && blocker.until) || Infinity;
    return times.reduce((least, at) => (at > now ? Math.min(least, at) : least), until);
  }
}
