import type { Agent } from "../../fleet/agent.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import type { Presence, Survey } from "../../fleet/presence.ts";
import type { Queue } from "../../messages/queue.ts";
import { Emitter } from "../../os/emitter.ts";
import { DOUBT_MS } from "../../room/ending.ts";
import type { Room } from "../../room/room.ts";
import type { Store } from "../../store/store.ts";
import type { CheckoutHolds } from "../../worktrees/holds.ts";
import { deathOf, isFailedReturn, mayBeLost, rivalOf } from "./rules.ts";

export interface LossParts {
  store: Store;
  fleet: Fleet;
  room: Room;
  presence: Presence;
  queue: Queue;
  holds: CheckoutHolds;
}

interface Loss {
  agent: Agent;
  notedAt: number;
  isParked: boolean;
  /** The start of the machine in which its pid meant something. */
  boot: string;
}

/**
 * The agents that went down with the room. One whose end could be that is in doubt, and is forgotten if the session
 * outlives it. Otherwise it is parked, with its queued messages and its checkout, until it returns or is given up.
 */
export class Losses {
  /** Fires after a commit that has parked an agent, or ended its wait. */
  readonly changed = new Emitter();
  private readonly losses = new Map<string, Loss>();
  private timer: Timer | undefined;

  constructor(private readonly parts: LossParts) {
    const { store, fleet, room, presence, queue } = parts;
    const rows = store.db.query("SELECT * FROM losses ORDER BY rowid").values() as [string, number, number, string][];
    for (const [id, notedAt, parked, boot] of rows) {
      const agent = fleet.record(id);
      if (agent) this.losses.set(id, { agent, notedAt, isParked: parked === 1, boot });
    }
    // In a restart, the other of the two runs on.
    const isLost = (agent: Agent): boolean =>
      mayBeLost(agent) && !fleet.heirOf(agent.id) && !fleet.live.has(agent.follows ?? "");
    queue.mayReturn = isLost;
    fleet.left.on((agent) => {
      if (!isLost(agent)) return;
      const isParked = isFailedReturn(agent);
      this.save({ agent, notedAt: Date.now(), isParked, boot: room.record.server?.boot ?? "" });
      this.lookAgainSoon();
    });
    presence.surveyed.on((survey) => this.judge(survey));
  }

  /** In the order of their arrival. */
  get parked(): Agent[] {
    const agents = [...this.losses.values()].flatMap(({ agent, isParked }) => (isParked ? agent : []));
    return agents.sort((a, b) => a.registeredAt - b.registeredAt);
  }

  /** With those in doubt. */
  get all(): Agent[] {
    return Array.from(this.losses.values(), ({ agent }) => agent);
  }

  get isInDoubt(): boolean {
    return this.losses.values().some(({ isParked }) => !isParked);
  }

  get(id: string): Loss | undefined {
    return this.losses.get(id);
  }

  /** Inside the transaction that registers an agent, however it came back. */
  succeed({ id, follows = "" }: Agent): void {
    if (!this.losses.has(follows)) return;
    this.parts.queue.handOver(follows, id, "its agent was resumed");
    this.remove(follows);
  }

  /** Ends the wait for them. Their conversations can still be resumed. */
  giveUp(agents: readonly Agent[], reason: string): void {
    this.parts.fleet.write(() => {
      for (const { id } of agents) {
        this.parts.queue.archiveFor(id, reason);
        this.remove(id);
      }
    });
  }

  /** Gives up those whose conversation, or whose seat in a team, another agent has now. */
  retireReplaced(): void {
    const live = [...this.parts.fleet.live.values()];
    const replaced = this.parked.filter((agent) => rivalOf(agent, live));
    if (replaced.length > 0) this.giveUp(replaced, "another agent took its place");
  }

  private judge({ instance, ending, at }: Survey): void {
    if (this.losses.size === 0) return;
    const { store, room } = this.parts;
    const { death } = room.record;
    const wasClosed = ending?.cause === "closed";
    store.transaction(() => {
      for (const loss of [...this.losses.values()].filter(({ isParked }) => !isParked)) {
        const { agent, notedAt } = loss;
        const isOutlived = agent.muxInstance === instance;
        if (!isOutlived && !wasClosed) this.save({ ...loss, isParked: true });
        // Either way round, since the clock may have been set back.
        else if (wasClosed || Math.abs(at - notedAt) >= DOUBT_MS)
          this.giveUp([agent], `its agent ended: ${agent.ended?.cause}`);
      }
    });
    if (this.isInDoubt) this.lookAgainSoon();
    if (ending && !wasClosed && death?.at !== ending.at) room.save({ death: deathOf(ending, this.parked) });
  }

  private lookAgainSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.parts.room.lookAgain();
    }, DOUBT_MS + 10);
  }

  private save(loss: Loss): void {
    const { agent, notedAt, isParked, boot } = loss;
    this.losses.set(agent.id, loss);
    const insert = this.parts.store.db.query("INSERT OR REPLACE INTO losses VALUES (?, ?, ?, ?)");
    insert.run(agent.id, notedAt, Number(isParked), boot);
    if (isParked) this.parts.holds.hold(holder(agent.id), agent.cwd, `@${agent.petName} awaits recovery there`);
    if (isParked) this.parts.store.afterCommit(() => this.changed.emit());
  }

  private remove(id: string): void {
    this.losses.delete(id);
    this.parts.store.db.query("DELETE FROM losses WHERE agent = ?").run(id);
    this.parts.holds.release(holder(id));
    this.parts.store.afterCommit(() => this.changed.emit());
  }
}

function holder(agent: string): string {
  return `recovery:${agent}`;
}
