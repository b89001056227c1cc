import type { AgentEvent } from "../adapters/events.ts";
import { Emitter } from "../os/emitter.ts";
import type { Store } from "../store/store.ts";
import type { Evidence } from "./activity.ts";
import { type Agent, type Arrival, newAgent, nextAgent, rejudge } from "./agent.ts";
import { nounOf, petName } from "./pet-names.ts";
import { ADDRESS_WORDS } from "./schema.ts";
import { Turns } from "./turns.ts";

export interface StatusChange {
  at: number;
  status: string;
  source: string | null;
  cause: string | null;
}

const MOST_CLOSED = 300;
const CLOSED_FILTERS = {
  launch: "record ->> '$.launch.id' = ?",
  checkout: "record ->> '$.team.checkout' = ?",
  teamLane: "record ->> '$.lane' = ? AND record ->> '$.team' IS NOT NULL",
  lane: "record ->> '$.lane' = ?",
  team: "record ->> '$.team.name' = ?",
};

/** The room's agents: the live ones in memory, all of them in the store. */
export class Fleet {
  /** Fires after a commit, with the agents that it changed or ended. */
  readonly changed = new Emitter<Agent[]>();
  /** Fires at once when an agent arrives, ends, or gets its pane or process: far more rarely than `changed`. */
  readonly moved = new Emitter();
  /** Fires inside the transaction, for each fact about a live agent, once it is applied. Listeners only write rows. */
  readonly observed = new Emitter<{ agent: Agent; event: AgentEvent }>();
  /** The same, for an agent that has ended. */
  readonly left = new Emitter<Agent>();
  readonly turns: Turns;
  private readonly agents = new Map<string, Agent>();
  private readonly unsaved = new Map<string, Agent>();
  private readonly rechecks = new Map<string, Timer>();

  constructor(private readonly store: Store) {
    this.turns = new Turns(store);
    for (const agent of this.load("WHERE ended_at IS NULL ORDER BY rowid")) {
      this.agents.set(agent.id, agent);
      this.scheduleRecheck(agent);
    }
  }

  /** In order of arrival. */
  get live(): ReadonlyMap<string, Agent> {
    return this.agents;
  }

  find(matches: (agent: Agent) => boolean): Agent | undefined {
    for (const agent of this.agents.values()) if (matches(agent)) return agent;
    return undefined;
  }

  /** Every change is made inside this, or inside a transaction that ends with `save`. */
  write<Result>(changes: () => Result): Result {
    return this.store.transaction(() => {
      const result = changes();
      this.save();
      return result;
    });
  }

  add(arrival: Arrival): Agent {
    const { db } = this.store;
    const isTaken = (name: string): boolean =>
      db.query("SELECT 1 FROM agents WHERE pet_name = ?").get(name) !== null ||
      !!this.find((agent) => agent.name === name);
    const [[last] = []] = db.query("SELECT max(ordinal) FROM agents WHERE kind = ?").values(arrival.kind);
    const before = arrival.follows === undefined ? undefined : this.record(arrival.follows);
    const identity = {
      id: `agent_${crypto.randomUUID().replaceAll("-", "").slice(-16)}`,
      petName: before?.petName ?? petName(isTaken, new Set(this.agents.values().map((agent) => nounOf(agent.petName)))),
      ordinal: before?.ordinal ?? Number(last ?? 0) + 1,
    };
    const agent = newAgent(arrival, identity, Date.now());
    db.query("INSERT INTO agents VALUES (?, ?, ?, ?, NULL, '')").run(
      agent.id,
      agent.kind,
      agent.ordinal,
      agent.petName,
    );
    this.put(agent);
    return agent;
  }

  /** Does nothing to an agent that has ended. */
  update(id: string, change: (agent: Agent) => Agent, cause?: AgentEvent): void {
    const before = this.agents.get(id);
    const agent = before && change(before);
    if (!agent || agent === before) return;
    const { status, evidence } = agent.verdict;
    if (status !== before.verdict.status) this.noteChange(id, agent.since, status, evidence);
    this.put(agent);
    if (agent.verdict !== before.verdict) this.turns.follow(before, agent, cause);
  }

  apply(id: string, event: AgentEvent): void {
    this.update(id, (agent) => nextAgent(agent, event), event);
    const agent = this.agents.get(id);
    if (agent) this.observed.emit({ agent, event });
  }

  /** Ends the wait of an agent that is `settling`, because its next prompt is about to be typed. */
  settle(id: string): void {
    this.update(id, (agent) => {
      const { settling, until } = agent.verdict;
      return settling && until ? rejudge(agent, until) : agent;
    });
  }

  /** Sets how many holds of one kind an agent has. Each kind belongs to one feature. */
  hold(id: string, kind: string, count: number): void {
    this.update(id, (agent) => {
      const { [kind]: before = 0, ...others } = agent.holds ?? {};
      return before === count ? agent : { ...agent, holds: count > 0 ? { ...others, [kind]: count } : others };
    });
  }

  end(id: string, ended: Evidence): void {
    const agent = this.agents.get(id);
    if (!agent) return;
    this.noteChange(id, ended.at, "ended", ended);
    this.agents.delete(id);
    const gone = { ...agent, ended };
    this.unsaved.set(id, gone);
    this.turns.follow(agent, gone);
    this.left.emit(gone);
    this.moved.emit();
  }

  save(): void {
    if (this.unsaved.size === 0) return;
    const agents = [...this.unsaved.values()];
    this.unsaved.clear();
    const update = this.store.db.query("UPDATE agents SET ended_at = ?, record = ? WHERE id = ?");
    for (const agent of agents) {
      update.run(agent.ended?.at ?? null, JSON.stringify(agent), agent.id);
      this.scheduleRecheck(agent);
    }
    this.store.afterCommit(() => this.changed.emit(agents));
  }

  /** Live or ended. */
  record(id: string): Agent | undefined {
    return this.agents.get(id) ?? this.unsaved.get(id) ?? this.load("WHERE id = ?", id)[0];
  }

  /** Ended agents whose record holds this word, newest first: a first cut, for an address to be matched against. */
  endedMentioning(word: string): Agent[] {
    return this.load(
      `INDEXED BY agents_by_words WHERE ended_at IS NOT NULL AND instr(${ADDRESS_WORDS}, lower(?))
       ORDER BY ended_at DESC LIMIT 200`,
      word,
    );
  }

  /** The last of the agents that have followed one another under a pet name. */
  newestNamed(petName: string): Agent | undefined {
    const [[id] = []] = this.store.db
      .query("SELECT id FROM agents WHERE pet_name = ? ORDER BY rowid DESC")
      .values(petName);
    return this.record(String(id));
  }

  /** The live agent that is taking this one's place. */
  heirOf(id: string): Agent | undefined {
    return this.find(({ follows }) => follows === id);
  }

  /** The agents that have ended and that none has followed, the last to end first. Runs and subagents are left out. */
  closed(filter: Partial<Record<keyof typeof CLOSED_FILTERS, string>> = {}, most = MOST_CLOSED): Agent[] {
    const keys = Object.keys(filter) as (keyof typeof CLOSED_FILTERS)[];
    const clauses = [
      "ended_at IS NOT NULL",
      ...keys.map((key) => CLOSED_FILTERS[key]),
      "record ->> '$.launch.isRun' IS NOT 1",
      "NOT EXISTS (SELECT 1 FROM agents later WHERE later.pet_name = agents.pet_name AND later.rowid > agents.rowid)",
    ];
    return this.load(`WHERE ${clauses.join(" AND ")} ORDER BY ended_at DESC LIMIT ${most}`, ...Object.values(filter));
  }

  recentChanges(id: string, count: number): StatusChange[] {
    const sql = "SELECT at, status, source, cause FROM status_changes WHERE agent = ? ORDER BY rowid DESC LIMIT ?";
    return this.store.db.query<StatusChange, [string, number]>(sql).all(id, count).reverse();
  }

  private put(agent: Agent): void {
    const before = this.agents.get(agent.id);
    this.agents.set(agent.id, agent);
    this.unsaved.set(agent.id, agent);
    if (!before || before.pane !== agent.pane || before.process !== agent.process) this.moved.emit();
  }

  private noteChange(id: string, at: number, status: string, evidence: Evidence | undefined): void {
    const insert = this.store.db.query("INSERT INTO status_changes VALUES (?, ?, ?, ?, ?)");
    insert.run(id, at, status, evidence?.source ?? null, evidence?.cause ?? null);
  }

  private scheduleRecheck({ id, verdict: { until }, ended }: Agent): void {
    clearTimeout(this.rechecks.get(id));
    this.rechecks.delete(id);
    if (until === undefined || ended) return;
    const recheck = () => this.write(() => this.update(id, (agent) => rejudge(agent, until)));
    this.rechecks.set(id, setTimeout(recheck, Math.max(0, until - Date.now())));
  }

  private load(clause: string, ...values: string[]): Agent[] {
    const rows = this.store.db
      .query<{ record: string }, string[]>(`SELECT record FROM agents ${clause}`)
      .all(...values);
    return rows.map(({ record }) => JSON.parse(record));
  }
}
