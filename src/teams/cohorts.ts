import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { Emitter } from "../os/emitter.ts";
import type { Runs } from "../runs/runs.ts";
import type { Store } from "../store/store.ts";
import type { Boards } from "./boards.ts";
import { type Cohort, hasBoard } from "./cohort.ts";
import { isOpen } from "./ledger.ts";

/** The hold of a member whose board is short of `Done`. */
export const BOARD_HOLD = "board";

/** Every cohort that the room has had, with the live ones in memory. */
export class Cohorts {
  /** Fires after the commit, when a cohort's members, rules or board have changed. */
  readonly changed = new Emitter<Cohort>();
  /** Fires inside the transaction, once the last member has gone. */
  readonly ended = new Emitter<Cohort>();
  private readonly active: Map<string, Cohort>;
  private members: Map<string | undefined, Agent[]> | undefined;

  constructor(
    private readonly store: Store,
    private readonly fleet: Fleet,
    private readonly boards: Boards,
    private readonly runs: Runs,
  ) {
    this.active = new Map(this.load("active = 1 ORDER BY launched_at").map((cohort) => [cohort.id, cohort]));
    this.followBoards();
    fleet.moved.on(() => {
      this.members = undefined;
    });
    // After the commit, since the same transaction may yet bring a successor.
    fleet.left.on(({ team }) => team && store.afterCommit(() => this.review(team.cohort)));
    runs.changed.on(({ agent, stage }) => {
      const team = stage === "closed" ? fleet.live.get(agent)?.team : undefined;
      if (team) store.afterCommit(() => this.review(team.cohort));
    });
    boards.changed.on((checkout) => {
      for (const cohort of this.live) if (cohort.checkout === checkout) this.review(cohort.id);
    });
  }

  /** Catches up with what happened while no server ran. */
  start(): void {
    for (const id of [...this.active.keys()]) this.review(id);
  }

  /** Oldest first. */
  get live(): Cohort[] {
    return [...this.active.values()];
  }

  get(id: string | undefined): Cohort | undefined {
    return id === undefined ? undefined : (this.active.get(id) ?? this.load("id = ?", id)[0]);
  }

  get stopped(): Cohort[] {
    return this.load("active = 0");
  }

  /** For each checkout, the last cohort to have worked there, if it has stopped. Oldest first. */
  get lastStopped(): Cohort[] {
    const clause = "launched_at IN (SELECT max(launched_at) FROM cohorts GROUP BY record ->> 'checkout')";
    return this.load(`active = 0 AND ${clause} ORDER BY launched_at`);
  }

  /** The live ones, in declared order. */
  membersOf({ id, rules }: Cohort): Agent[] {
    this.members ??= Map.groupBy(this.fleet.live.values(), ({ team }) => team?.cohort);
    const place = ({ role }: Agent): number => rules.roles.findIndex((declared) => declared.role === role);
    const members = (this.members.get(id) ?? []).flatMap((member) => this.fleet.live.get(member.id) ?? []);
    return members.sort((a, b) => place(a) - place(b));
  }

  seated(cohort: Cohort, role: string | undefined): Agent | undefined {
    return role === undefined ? undefined : this.membersOf(cohort).find((member) => member.role === role);
  }

  /** Inside the transaction that gives it members. */
  open(cohort: Cohort): void {
    this.active.set(cohort.id, cohort);
    this.save(cohort);
    this.followBoards();
    this.review(cohort.id);
  }

  change(id: string, changes: Partial<Cohort>): void {
    const cohort = this.get(id);
    if (cohort) this.store.transaction(() => this.save({ ...cohort, ...changes }));
  }

  /** Inside the transaction of a flip to `Done`, which may leave the board's stage as it was. */
  finish(id: string): void {
    if (!this.get(id)?.foundDone) return;
    this.change(id, { foundDone: false });
    this.review(id);
  }

  private review(id: string): void {
    const known = this.active.get(id);
    if (!known) return;
    const progress = this.boards.of(known.checkout);
    const cohort = known.foundDone && isOpen(progress) ? { ...known, foundDone: false } : known;
    this.fleet.write(() => {
      if (cohort !== known) this.save(cohort);
      const members = this.membersOf(cohort);
      const isHeld = isOpen(progress) || (cohort.foundDone === true && hasBoard(cohort.rules));
      for (const { id } of members) {
        // A run does not end while its agent is held, and keeps that from an idle stop by itself.
        this.fleet.hold(id, BOARD_HOLD, Number(isHeld && this.runs.active.get(id)?.status !== "running"));
      }
      this.store.afterCommit(() => this.changed.emit(cohort));
      if (members.length > 0) return;
      this.active.delete(id);
      this.save(cohort);
      this.followBoards();
      this.ended.emit(cohort);
    });
  }

  private followBoards(): void {
    this.boards.follow(new Set(this.active.values().map(({ checkout }) => checkout)));
  }

  private save(cohort: Cohort): void {
    const isActive = this.active.has(cohort.id);
    if (isActive) this.active.set(cohort.id, cohort);
    const insert = this.store.db.query("INSERT OR REPLACE INTO cohorts VALUES (?, ?, ?, ?)");
    insert.run(cohort.id, Number(isActive), cohort.launchedAt, JSON.stringify(cohort));
  }

  private load(clause: string, ...values: string[]): Cohort[] {
    const rows = this.store.db.query(`SELECT record FROM cohorts WHERE ${clause}`).values(...values);
    return rows.map(([record]) => JSON.parse(record as string));
  }
}
