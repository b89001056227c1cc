import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DONE } from "../definitions/names.ts";
import type { Agent } from "../fleet/agent.ts";
import { makeDirectory, removeFile } from "../os/files.ts";
import { log } from "../os/log.ts";
import { roomPaths } from "../room/paths.ts";
import { resultRow } from "../runs/report-text.ts";
import { tell } from "../runs/reports.ts";
import { boardPath } from "./board-file.ts";
import { addressOf, type Cohort, type Errand } from "./cohort.ts";
import type { Flip } from "./flip.ts";
import { isDone, ownProgress } from "./ledger.ts";
import type { Parts } from "./parts.ts";

/** The hold of an agent that has yet to hear from a team that it launched. */
const TEAM_HOLD = "team";
const MAX_TASK_LENGTH = 120;

/** Reports to the agent that launched a team. Each step is in the transaction of what causes it. */
export class Errands {
  constructor(private readonly parts: Omit<Parts, "errands" | "edits">) {
    const { fleet, cohorts, boards } = parts;
    fleet.turns.ended.on(({ agent }) => {
      const cohort = cohorts.get(agent.team?.cohort);
      if (cohort?.errand?.state === "due" && cohort.errand.leader === agent.id) this.report(cohort, cohort.errand);
    });
    cohorts.ended.on((cohort) => {
      const { errand, checkout } = cohort;
      const progress = ownProgress(cohort, boards.of(checkout));
      const isShort = errand?.state === "open" && !isDone(progress);
      if (errand && errand.state !== "told")
        this.report(cohort, errand, isShort ? (progress?.stage.name ?? "none") : undefined);
      this.drop(cohort);
    });
  }

  begin(cohort: Cohort, launcher: Agent, leader: Agent, { task, detached }: Pick<Errand, "task" | "detached">): void {
    this.put(cohort, {
      ...{ launcher: launcher.id, leader: leader.id, detached, since: Date.now(), state: "open" },
      path: join(roomPaths(this.parts.room.state).out, launcher.petName, `${leader.petName}.output`),
      task: task.trim().slice(0, MAX_TASK_LENGTH).split(/\r?\n/)[0] ?? "",
    });
  }

  /** A restarted launcher or leader takes the place of the one that it follows. */
  handOver({ id, follows }: Agent): void {
    for (const cohort of this.parts.cohorts.live) {
      const { errand } = cohort;
      if (errand && errand.launcher === follows) this.put(cohort, { ...errand, launcher: id });
      if (errand && errand.leader === follows) this.put(cohort, { ...errand, leader: id });
    }
  }

  /** Nobody is to hear any more of this cohort. */
  drop(cohort: Cohort): void {
    if (cohort.errand) this.put(cohort, undefined);
  }

  /** What a flip will mean for the launcher, in the words of its receipt. */
  outlook({ errand }: Cohort, from: string | undefined, to: string): string | undefined {
    const launcher = errand && this.parts.fleet.live.get(errand.launcher);
    if (errand?.detached) return "none: the team was launched detached";
    if (!launcher || (from === DONE) === (to === DONE)) return undefined;
    return `TEAM_REPORT ${to === DONE ? `to @${launcher.name ?? launcher.petName}` : "again at the next Done"}`;
  }

  flipped({ cohort: id, from, to, at }: Flip): void {
    const cohort = this.parts.cohorts.get(id);
    const errand = cohort?.errand;
    if (!cohort || !errand || (from === DONE) === (to === DONE)) return;
    if (to !== DONE) {
      if (errand.state === "due") this.report(cohort, errand);
      this.put(cohort, { ...errand, state: "open", since: at });
    } else if (this.parts.fleet.turns.current(errand.leader) === undefined) {
      this.report(cohort, errand);
    } else {
      // A leader flips first, and then says what was delivered.
      this.put(cohort, { ...errand, state: "due" });
    }
  }

  /** `stoppedAt` is the stage of a team that has ended short of `Done`. */
  private report(cohort: Cohort, errand: Errand, stoppedAt?: string): void {
    const { fleet } = this.parts;
    const { path, task, since } = errand;
    const leader = fleet.record(errand.leader);
    const answer = this.lastWords(leader);
    saveAnswer(path, answer);
    const status = stoppedAt === undefined ? "completed" : "failed";
    const name = leader?.role ?? leader?.petName ?? "leader";
    const row = resultRow({ run: { name, status, startedAt: since, endedAt: Date.now(), task }, answer, path });
    const outcome = stoppedAt === undefined ? "reached Done" : `ended before Done (stage: ${stoppedAt})`;
    const text = `Team ${addressOf(cohort)} ${outcome}; its leader reports:\n${row}\nMemory: ${boardPath(cohort.checkout)}`;
    const launcher = errand.detached ? undefined : fleet.live.get(errand.launcher);
    if (launcher) tell(this.parts, launcher, "TEAM_REPORT", text);
    this.put(cohort, { ...errand, state: "told" });
  }

  private lastWords(agent: Agent | undefined): string | null {
    if (!agent) return null;
    const { fleet } = this.parts;
    const own = fleet.turns.after(agent.id, 0).findLast(({ reply }) => reply)?.reply;
    return own ?? this.lastWords(agent.follows === undefined ? undefined : fleet.record(agent.follows));
  }

  private put({ id, errand: before }: Cohort, errand: Errand | undefined): void {
    const { cohorts, fleet } = this.parts;
    fleet.write(() => {
      cohorts.change(id, { errand });
      const launcher = (errand ?? before)?.launcher ?? "";
      const isOwed = ({ errand }: Cohort): boolean =>
        errand?.launcher === launcher && !errand.detached && errand.state !== "told";
      fleet.hold(launcher, TEAM_HOLD, cohorts.live.filter(isOwed).length);
    });
  }
}

/** Before the commit, since the file must be there when a report names it. */
function saveAnswer(path: string, answer: string | null): void {
  try {
    makeDirectory(dirname(path));
    if (answer) writeFileSync(path, `${answer}\n`, { mode: 0o600 });
    else removeFile(path);
  } catch (error) {
    log(`could not write ${path}`, error);
  }
}
