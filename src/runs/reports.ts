import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { isOpen, type Message } from "../messages/message.ts";
import type { Queue } from "../messages/queue.ts";
import { makeDirectory, removeFile } from "../os/files.ts";
import { log } from "../os/log.ts";
import { type Result, reportOf } from "./report-text.ts";
import { awaitsReport, REPORT_HOLD, type Run } from "./run.ts";
import type { Runs } from "./runs.ts";

interface Parts {
  fleet: Fleet;
  directory: Directory;
  queue: Queue;
  runs: Runs;
}

/** Parks a message from RimZ itself. It goes after a failed turn too. */
export function tell({ queue, directory }: Omit<Parts, "runs" | "fleet">, to: Agent, type: string, text: string) {
  const [address, lane] = [`@${to.name ?? to.petName}`, directory.laneOf(to)];
  return queue.add({ to, text, address, lane, gate: "any", sender: { origin: "harness", type } });
}

/** Tells an agent, once, how all that it launched has ended. Each step is in the transaction of what causes it. */
export class Reports {
  private isReviewing = false;

  constructor(
    private readonly parts: Parts,
    private readonly directory: string,
  ) {
    const { fleet, queue, runs } = parts;
    runs.changed.on(({ launcher, report }) => launcher !== undefined && report && this.review(launcher));
    fleet.left.on(({ id }) => this.review(id));
    queue.changed.on((message) => {
      if (message.sender.origin !== "harness" || isOpen(message)) return;
      for (const run of this.namedIn(message))
        runs.change(run.agent, { report: { state: "done", turn: message.turn } });
    });
  }

  /** Leaves runs out of their launcher's report, because it has their results or does not want them. */
  drop(launcher: Agent | undefined, agents: readonly string[]): void {
    const { fleet, queue, runs } = this.parts;
    const dropped = agents.flatMap((id) => runs.active.get(id) ?? []);
    fleet.write(() => {
      this.isReviewing = true;
      for (const { agent, report } of dropped.filter((run) => run.launcher === launcher?.id && awaitsReport(run))) {
        runs.change(agent, { report: { state: "done", turn: fleet.turns.current(launcher?.id ?? "") } });
        const message = report?.state === "queued" ? queue.get(report.message) : undefined;
        if (message?.status === "queued") this.rewrite(message);
      }
      this.isReviewing = false;
      if (launcher) this.review(launcher.id);
    });
  }

  removeAnswer(run: Run): void {
    if (run.report) removeFile(this.pathOf(run));
  }

  private review(id: string): void {
    const { fleet, runs } = this.parts;
    if (this.isReviewing) return;
    this.isReviewing = true;
    const launcher = fleet.live.get(id);
    const due = [...runs.active.values().filter((run) => run.launcher === id && run.report?.state === "due")];
    const isReady = due.length > 0 && due.every(({ status }) => status !== "running");
    if (!launcher) {
      for (const { agent } of due) runs.change(agent, { report: { state: "done" } });
    } else if (isReady) {
      this.park(launcher, due);
    }
    fleet.hold(id, REPORT_HOLD, isReady ? 0 : due.length);
    this.isReviewing = false;
  }

  /** A report that is still waiting takes the new results in, so that a long turn is followed by only one. */
  private park(launcher: Agent, due: Run[]): void {
    const { queue, runs } = this.parts;
    const isReport = (message: Message): boolean =>
      message.sender.origin === "harness" && this.namedIn(message).length > 0;
    const waiting = queue.openFor(launcher.id).find((message) => message.status === "queued" && isReport(message));
    const results = due.map((run) => this.resultOf(run));
    results.forEach(saveAnswer);
    const { type, text } = reportOf(results);
    const { id: message } = waiting ?? tell(this.parts, launcher, type, text);
    for (const { agent } of due) runs.change(agent, { report: { state: "queued", message } });
    if (waiting) this.rewrite(waiting);
  }

  private rewrite(message: Message): void {
    const { queue } = this.parts;
    const left = this.namedIn(message);
    if (left.length === 0) {
      queue.move(message.id, "canceled", "its reader has dealt with every result in it");
      return;
    }
    const { type, text } = reportOf(left.map((run) => this.resultOf(run)));
    queue.setText(message.id, text);
    queue.change(message.id, { sender: { origin: "harness", type } });
  }

  private namedIn({ id }: Message): Run[] {
    return [
      ...this.parts.runs.active.values().filter(({ report }) => report?.state === "queued" && report.message === id),
    ];
  }

  private resultOf(run: Run): Result {
    return { run, answer: this.parts.runs.textsOf(run).answer, path: this.pathOf(run) };
  }

  /** By pet names, since a name that was given can be given again. */
  private pathOf({ launcher = "", agent }: Run): string {
    const nameOf = (id: string): string => this.parts.fleet.record(id)?.petName ?? id;
    return join(this.directory, nameOf(launcher), `${nameOf(agent)}.output`);
  }
}

/** Before the commit, since the file must be there when a report names it. Writing it twice does no harm. */
function saveAnswer({ answer, path }: Result): void {
  if (!answer) return;
  try {
    makeDirectory(dirname(path));
    writeFileSync(path, `${answer}\n`, { mode: 0o600 });
  } catch (error) {
    log(`could not write ${path}`, error);
  }
}
