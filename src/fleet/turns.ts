import type { AgentEvent } from "../adapters/events.ts";
import { Emitter } from "../os/emitter.ts";
import type { Store } from "../store/store.ts";
import type { Agent } from "./agent.ts";
import { leftOnlyCommands } from "./status.ts";

/**
 * An agent's work on one prompt, until it is at rest again. Prompts that steer it, dialogs, pauses, and the wake-ups
 * of its own subagents are all part of it. A command that it leaves running is not.
 */
export interface TurnRecord {
  id: number;
  agent: string;
  startedAt: number;
  endedAt: number | null;
  /** Null while it is under way. `ended` means that the agent went away in the middle of it. */
  outcome: "completed" | "failed" | "interrupted" | "ended" | null;
  /** The last thing that the agent said in it. */
  reply: string | null;
  error: string | null;
}

const COLUMNS = "id, agent, started_at AS startedAt, ended_at AS endedAt, outcome, reply, error";

/** Keeps each turn and its reply, for all who wait on one. Its events fire inside the transaction. */
export class Turns {
  readonly started = new Emitter<{ agent: Agent; turn: number }>();
  readonly ended = new Emitter<{ agent: Agent; turn: TurnRecord }>();
  private readonly open: Map<string, number>;

  constructor(private readonly store: Store) {
    this.open = new Map(store.db.query("SELECT agent, id FROM turns WHERE outcome IS NULL").values() as never);
  }

  /** The id of the turn that is under way. */
  current(agent: string): number | undefined {
    return this.open.get(agent);
  }

  get(id: number): TurnRecord | undefined {
    return this.store.db.query<TurnRecord, [number]>(`SELECT ${COLUMNS} FROM turns WHERE id = ?`).get(id) ?? undefined;
  }

  latest(agent: string): TurnRecord | undefined {
    const sql = `SELECT ${COLUMNS} FROM turns WHERE agent = ? ORDER BY id DESC LIMIT 1`;
    return this.store.db.query<TurnRecord, [string]>(sql).get(agent) ?? undefined;
  }

  /** An agent's turns after this one, oldest first. */
  after(agent: string, turn: number): TurnRecord[] {
    const sql = `SELECT ${COLUMNS} FROM turns WHERE agent = ? AND id > ? ORDER BY id`;
    return this.store.db.query<TurnRecord, [string, number]>(sql).all(agent, turn);
  }

  /** For the fleet alone, which calls it with each change to an agent. */
  follow(before: Agent, agent: Agent, event?: AgentEvent): void {
    // A prompt can come before the status has shown the rest between the two turns.
    const over = before.activity.turn?.outcome ?? (before.verdict.settling ? before.activity.rested : undefined);
    const renewed = agent.activity.turn?.started !== before.activity.turn?.started;
    if (event?.type === "turn_started" && event.prompt !== undefined && over && renewed) this.close(before, over.at);

    const underWay = !agent.ended && isUnderWay(agent);
    if (underWay && !this.open.has(agent.id)) this.begin(agent);
    if (event?.type === "turn_ended" || event?.type === "replied") this.noteReply(agent.id, event.reply, event.at);
    if (!underWay) this.close(agent, agent.ended?.at ?? Math.max(agent.since, agent.activity.turn?.outcome?.at ?? 0));
  }

  private begin(agent: Agent): void {
    const insert = this.store.db.query("INSERT INTO turns (agent, started_at) VALUES (?, ?)");
    const turn = Number(insert.run(agent.id, agent.activity.turn?.started.at ?? agent.since).lastInsertRowid);
    this.open.set(agent.id, turn);
    this.started.emit({ agent, turn });
  }

  /** By its time, since a transcript's row can be read after its turn has ended, and again after a restart. */
  private noteReply(agent: string, reply: string | undefined, at: number): void {
    if (!reply) return;
    const turn = "SELECT id FROM turns WHERE agent = $agent AND started_at <= $at ORDER BY id DESC LIMIT 1";
    const sql = `UPDATE turns SET reply = $reply, replied_at = $at WHERE id = (${turn}) AND replied_at <= $at`;
    this.store.db.query(sql).run({ agent, reply, at });
  }

  private close(agent: Agent, at: number): void {
    const id = this.open.get(agent.id);
    if (id === undefined) return;
    this.open.delete(agent.id);
    const sql = `UPDATE turns SET ended_at = ?, outcome = ?, error = ? WHERE id = ? RETURNING ${COLUMNS}`;
    const { outcome, error = null } = outcomeOf(agent);
    const turn = this.store.db.query(sql).get(at, outcome, error, id) as TurnRecord;
    this.ended.emit({ agent, turn });
  }
}

function isUnderWay(agent: Agent): boolean {
  const {
    verdict: { status },
    activity,
  } = agent;
  if (leftOnlyCommands(agent)) return false;
  return activity.turn !== undefined && (status === "running" || status === "waiting" || status === "paused");
}

function outcomeOf({ activity: { turn }, ended }: Agent): { outcome: TurnRecord["outcome"]; error?: string } {
  if (turn?.outcome?.kind === "failed") return { outcome: "failed", error: turn.outcome.error.label };
  if (turn?.outcome ? turn.outcome.kind === "done" : turn?.replied) return { outcome: "completed" };
  return ended ? { outcome: "ended", error: ended.cause } : { outcome: "interrupted" };
}
