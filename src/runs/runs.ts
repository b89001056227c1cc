import type { Fleet } from "../fleet/fleet.ts";
import type { Leader } from "../launch/launcher.ts";
import { Emitter } from "../os/emitter.ts";
import type { Store } from "../store/store.ts";
import { addUsage, awaitsReport, type Run } from "./run.ts";

export interface Terms {
  keep?: boolean | undefined;
  timeoutMs?: number | undefined;
  graceMs?: number | undefined;
  verify?: { command: string; maxAttempts: number } | undefined;
  /** Whether the agent that launches it is to be told of its end. */
  reported: boolean;
}

const KEEP_MS = 7 * 86_400_000;
const MAX_TASK_LENGTH = 120;
const SWEEP_BATCH = 50;
const NO_TEXTS = { prompt: "", answer: null };

/** Every run of the room, with those in memory about which something is left to do. */
export class Runs {
  /** Fires inside the transaction, for each new run and each change to one. */
  readonly changed = new Emitter<Run>();
  private readonly byAgent: Map<string, Run>;
  private readonly families = new Map<string, Map<string, Run>>();

  constructor(
    private readonly store: Store,
    private readonly fleet: Fleet,
  ) {
    this.byAgent = new Map(this.load("active = 1").map((run) => [run.agent, run]));
    for (const run of this.load("parent IN (SELECT value FROM json_each(?))", JSON.stringify([...fleet.live.keys()])))
      this.noteChild(run);
    fleet.observed.on(({ agent, event }) => {
      const context = event.type === "described" && event.source === "transcript" && event.details.context;
      const run = this.byAgent.get(agent.id);
      if (!context || !run) return;
      const input = context.input + context.cacheRead + context.cacheWrite;
      this.change(agent.id, { usage: addUsage(run.usage, { at: event.at, input, output: context.output }) });
    });
    fleet.left.on(({ id, launch, details }) => {
      const heir = fleet.heirOf(id);
      if (heir) this.handOver(id, heir.id);
      this.families.delete(id);
      if (launch?.prompted) this.change(id, { costUsd: details.costUsd });
    });
  }

  /** By their agents, in the order of their launch. */
  get active(): ReadonlyMap<string, Run> {
    return this.byAgent;
  }

  get(id: string): Run | undefined {
    return this.load("id = ?", id)[0];
  }

  /** An agent has at most one. */
  of(agent: string): Run | undefined {
    return this.byAgent.get(agent) ?? this.load("agent = ?", agent)[0];
  }

  /** The newest run with this name, in any lane. */
  named(name: string): Run | undefined {
    return this.load("record ->> '$.name' = ? COLLATE NOCASE", name).at(-1);
  }

  /** The subagents of a live agent, the ended ones too. */
  childrenOf(parent: string): Run[] {
    return [...(this.families.get(parent)?.values() ?? [])];
  }

  textsOf({ id }: Run): { prompt: string; answer: string | null } {
    const sql = "SELECT prompt, answer FROM run_texts WHERE id = ?";
    return this.store.db.query<{ prompt: string; answer: string | null }, [string]>(sql).get(id) ?? NO_TEXTS;
  }

  setAnswer({ id }: Run, answer: string | undefined): void {
    this.store.db.query("UPDATE run_texts SET answer = ? WHERE id = ?").run(answer ?? null, id);
  }

  /** Inside the transaction of the launch. */
  add({ agent, request, purpose, launcher }: Leader, { keep, timeoutMs, graceMs = 0, verify, reported }: Terms): Run {
    const { prompt = "", description } = request;
    const at = Date.now();
    const run: Run = {
      id: `run_${Bun.randomUUIDv7().replaceAll("-", "").slice(0, 20)}`,
      agent: agent.id,
      name: agent.name ?? agent.petName,
      kind: agent.kind,
      type: purpose === "session" ? "peer" : purpose,
      task: (description ?? prompt).trim().slice(0, MAX_TASK_LENGTH).split(/\r?\n/)[0] ?? "",
      keep: keep === true || purpose === "session",
      ...{ startedAt: at, updatedAt: at, afterTurn: 0, status: "running", stage: "running" },
      ...(timeoutMs !== undefined && { deadline: at + timeoutMs, killAt: at + timeoutMs + graceMs }),
      verify: verify && { ...verify, attempt: 0, checking: false },
      launcher: launcher?.id,
      report: launcher && reported ? { state: "due" } : undefined,
    };
    this.store.db.query("INSERT INTO runs VALUES (?, ?, ?, 1, NULL, '')").run(run.id, run.agent, agent.parent ?? null);
    this.store.db.query("INSERT INTO run_texts VALUES (?, ?, NULL)").run(run.id, prompt);
    return this.save(run);
  }

  /** Changes an agent's run, if it has one. */
  change(agent: string, changes: Partial<Run>): void {
    const run = this.of(agent);
    if (run) this.fleet.write(() => this.save({ ...run, ...changes, updatedAt: Date.now() }));
  }

  /** Forgets some of the runs that ended long ago, and gives them. Those that a live agent still shows are kept. */
  expire(): Run[] {
    const live = "(SELECT value FROM json_each(?2))";
    const clause = `active = 0 AND ended_at < ?1 AND agent NOT IN ${live} AND ifnull(parent, '') NOT IN ${live}`;
    const some = `id IN (SELECT id FROM runs WHERE ${clause} LIMIT ${SWEEP_BATCH})`;
    const expired = this.load(some, Date.now() - KEEP_MS, JSON.stringify([...this.fleet.live.keys()]));
    for (const { id } of expired) {
      this.store.db.query("DELETE FROM runs WHERE id = ?").run(id);
      this.store.db.query("DELETE FROM run_texts WHERE id = ?").run(id);
    }
    return expired;
  }

  /** A restarted agent keeps its subagents, and is still told of all that it launched. */
  private handOver(from: string, to: string): void {
    const launched = [...this.childrenOf(from), ...this.byAgent.values()].filter(({ launcher }) => launcher === from);
    this.store.db.query("UPDATE runs SET parent = ? WHERE parent = ?").run(to, from);
    for (const { agent } of launched)
      this.fleet.update(agent, (it) => (it.parent === from ? { ...it, parent: to } : it));
    // All at once, or the report would leave with the first that has ended.
    const moved = [...new Map(launched.map((run) => [run.id, { ...run, launcher: to }])).values()];
    for (const run of moved) if (this.byAgent.has(run.agent)) this.byAgent.set(run.agent, run);
    for (const run of moved) this.save(this.byAgent.get(run.agent) ?? run);
  }

  private save(run: Run): Run {
    const isActive = run.stage !== "closed" || awaitsReport(run);
    const update = this.store.db.query("UPDATE runs SET active = ?, ended_at = ?, record = ? WHERE id = ?");
    update.run(Number(isActive), run.endedAt ?? null, JSON.stringify(run), run.id);
    if (isActive) this.byAgent.set(run.agent, run);
    else this.byAgent.delete(run.agent);
    this.noteChild(run);
    this.changed.emit(run);
    return run;
  }

  private noteChild(run: Run): void {
    if (run.type !== "subagent" || run.launcher === undefined || !this.fleet.live.has(run.launcher)) return;
    this.families.getOrInsertComputed(run.launcher, () => new Map()).set(run.id, run);
  }

  private load(clause: string, ...values: (string | number)[]): Run[] {
    const rows = this.store.db.query(`SELECT record FROM runs WHERE ${clause} ORDER BY rowid`).values(...values);
    return rows.map(([record]) => JSON.parse(record as string));
  }
}
