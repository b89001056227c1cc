import * as v from "valibot";
import type { Adapter, Report } from "../adapters/adapter.ts";
import { adapterFor } from "../adapters/registry.ts";
import { errorMessage } from "../os/errors.ts";
import { processTable } from "../os/process-table.ts";
import { type Delivery, UnreadablePayload } from "../spool/spool.ts";
import type { Store } from "../store/store.ts";
import type { Adoption } from "./adoption.ts";
import { type Agent, changeSession } from "./agent.ts";
import type { Exit } from "./exit.ts";
import type { Fleet } from "./fleet.ts";

/** The kind under which a launch file reports its agent's pid and exit. */
export const LAUNCH_KIND = "launch";
const LaunchReport = v.union([v.object({ pid: v.number() }), v.object({ exit: v.number() })]);

/** How long a report waits for some pane's title to show its session. */
const UNCLAIMED_MS = 60_000;

/** Decides whose each report is. When unsure, it is nobody's. */
export class Intake {
  private readonly byReporter = new Map<number, string>();

  constructor(
    private readonly fleet: Fleet,
    private readonly adoption: Adoption,
    private readonly store: Store,
  ) {
    for (const { id, reporter } of fleet.live.values()) if (reporter !== undefined) this.byReporter.set(reporter, id);
  }

  receive(delivery: Delivery): void {
    if (delivery.kind === LAUNCH_KIND) {
      this.receiveLaunch(delivery);
      return;
    }
    const { adapter, report } = readReport(delivery);
    if (delivery.route === "all") {
      this.receiveShared(adapter, report, delivery.at);
      return;
    }
    const agent = this.sender(adapter, delivery);
    if (agent) this.accept(agent.id, report, delivery.at);
  }

  /** An agent's title now shows this session, so what was reported for it belongs to that agent. */
  claim(agent: Agent, sessionPrefix: string): void {
    const sql =
      "DELETE FROM unclaimed_reports WHERE kind = ? AND instr(session, ?) = 1 RETURNING rowid AS row, at, report";
    const rows = this.store.db
      .query<{ row: number; at: number; report: string }, string[]>(sql)
      .all(agent.kind, sessionPrefix);
    if (agent.launch) return;
    for (const { at, report } of rows.sort((a, b) => a.row - b.row)) this.accept(agent.id, JSON.parse(report), at);
  }

  dropOldUnclaimed(): void {
    this.store.db.query("DELETE FROM unclaimed_reports WHERE stored_at < ?").run(Date.now() - UNCLAIMED_MS);
  }

  private sender(adapter: Adapter, { pid, agentId, pane }: Delivery): Agent | undefined {
    const known =
      this.fleet.live.get(this.byReporter.get(pid) ?? "") ?? this.fleet.find(({ reporter }) => reporter === pid);
    if (known?.kind === adapter.kind) return known;
    // By its launch's mark first, which holds even when the process has ended since.
    const launched = this.fleet.live.get(agentId ?? "");
    const agent = launched?.kind === adapter.kind ? launched : this.adoption.identify(adapter, pid, pane);
    if (!agent || agent.reporter !== undefined) return undefined;
    this.byReporter.set(pid, agent.id);
    this.fleet.update(agent.id, (current) => ({ ...current, reporter: pid }));
    return agent;
  }

  /** From a hook that runs outside the agent's pane. Only the session says whose it is. */
  private receiveShared(adapter: Adapter, report: Report, at: number): void {
    const { session } = report;
    const shows = (agent: Agent): boolean => agent.titleSession !== undefined && session.startsWith(agent.titleSession);
    const owners = [...this.fleet.live.values()].filter(
      (agent) => agent.kind === adapter.kind && (agent.session === session || shows(agent)),
    );
    // An agent that we launched sends each of these a second time, by its own route.
    for (const owner of owners) if (!owner.launch) this.accept(owner.id, report, at);
    if (owners.length > 0) return;
    const insert = this.store.db.query("INSERT INTO unclaimed_reports VALUES (?, ?, ?, ?, ?)");
    insert.run(adapter.kind, session, at, Date.now(), JSON.stringify(report));
  }

  private accept(id: string, { session, transcript, opens, facts }: Report, at: number): void {
    const before = this.fleet.live.get(id);
    if (session === before?.leftSession && session !== before.session && !opens) return;
    this.fleet.update(id, (current) => {
      const agent =
        current.session !== undefined && current.session !== session ? changeSession(current, session, at) : current;
      if (agent.reported && agent.session === session && (transcript ?? agent.transcript) === agent.transcript)
        return agent;
      return { ...agent, reported: true, session, transcript: transcript ?? agent.transcript };
    });
    for (const fact of facts) this.fleet.apply(id, { ...fact, at, source: "hook" });
  }

  private receiveLaunch({ agentId = "", payload, pane, at }: Delivery): void {
    const report = v.safeParse(LaunchReport, payload);
    if (!report.success) throw new UnreadablePayload("neither a pid nor an exit code");
    if ("exit" in report.output) {
      const exitCode = report.output.exit;
      const exit: Exit = { source: "process", cause: describeExit(exitCode), at, exitCode };
      this.fleet.end(agentId, exit);
      return;
    }
    const { pid } = report.output;
    const { start = "", group = pid } = processTable.info(pid) ?? {};
    this.fleet.update(agentId, (agent) => ({ ...agent, pane: pane ?? agent.pane, process: { pid, start, group } }));
  }
}

function readReport({ kind, payload }: Delivery): { adapter: Adapter; report: Report } {
  const adapter = adapterFor(kind);
  let report: Report | undefined;
  try {
    report = adapter?.readReport(payload);
  } catch (error) {
    throw new UnreadablePayload(errorMessage(error));
  }
  if (!adapter || !report) throw new UnreadablePayload(adapter ? "unknown event" : "unknown kind of agent");
  return { adapter, report };
}

function describeExit(code: number): string {
  return code > 128 ? `ended by signal ${code - 128}` : `exited with code ${code}`;
}
