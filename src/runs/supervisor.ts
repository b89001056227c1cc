import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Queue } from "../messages/queue.ts";
import type { Ending } from "../os/errors.ts";
import type { Store } from "../store/store.ts";
import type { CheckResult, Checks } from "./checks.ts";
import type { Closer } from "./closer.ts";
import { tell } from "./reports.ts";
import { awaitsReport, nextStep, type Run, type Step, timedOut } from "./run.ts";
import type { Runs } from "./runs.ts";
import type { Sayings } from "./sayings.ts";

interface Parts {
  store: Store;
  fleet: Fleet;
  queue: Queue;
  directory: Directory;
  runs: Runs;
  sayings: Sayings;
  checks: Checks;
  closer: Closer;
}

/** For a check that an earlier server started, whose exit this one is not told of. */
const CHECK_POLL_MS = 250;
/** How long a finished agent is given to say what its last turn cost. */
const COST_MS = 1000;
const LONGEST_TIMER_MS = 86_400_000;

/** Moves each run on. Every step is worked out from the rows, so a new server picks up where the last one died. */
export class Supervisor {
  private readonly timers = new Map<string, Timer>();
  private readonly closing = new Set<string>();
  private readonly pricedAt = new Map<string, number>();
  private readonly due = new Set<string>();

  constructor(private readonly parts: Parts) {}

  start(): void {
    const { store, fleet, runs } = this.parts;
    fleet.observed.on(({ agent, event }) => {
      if (event.type !== "described" || event.details.costUsd === undefined || !runs.active.has(agent.id)) return;
      this.pricedAt.set(agent.id, event.at);
      store.afterCommit(() => this.schedule(agent.id));
    });
    fleet.changed.on((agents) => {
      if (runs.active.size === 0) return;
      for (const { id } of agents) this.schedule(id);
      for (const { agent, stage } of runs.active.values()) if (stage === "counted") this.schedule(agent);
    });
    runs.changed.on(({ agent }) => store.afterCommit(() => this.schedule(agent)));
    for (const agent of runs.active.keys()) this.schedule(agent);
  }

  /** Does nothing to a run that has ended. */
  end(agent: string, status: Ending, changes: Partial<Run> = {}): void {
    const { fleet, runs, sayings } = this.parts;
    const run = runs.active.get(agent);
    if (run?.status !== "running") return;
    const turns = fleet.turns.after(agent, run.afterTurn);
    const replies = turns.flatMap(({ reply }) => reply ?? []);
    const partial = status === "completed" || turns.at(-1)?.reply ? undefined : sayings.last(agent)?.text;
    if (partial !== undefined && partial !== replies.at(-1)) replies.push(partial);
    fleet.write(() => {
      runs.setAnswer(run, replies.join("\n\n---\n\n") || undefined);
      const stage = status === "completed" ? "answered" : "ending";
      runs.change(agent, { ...changes, status, stage, endedAt: Date.now() });
    });
  }

  private schedule(agent: string): void {
    if (this.due.has(agent) || !this.parts.runs.active.has(agent)) return;
    this.due.add(agent);
    queueMicrotask(() => {
      this.due.delete(agent);
      this.review(agent);
    });
  }

  private review(id: string): void {
    const { fleet, runs } = this.parts;
    clearTimeout(this.timers.get(id));
    this.timers.delete(id);
    const [run, agent] = [runs.active.get(id), fleet.record(id)];
    if (!run || !agent || run.stage === "closed") return;
    const until = run.stage === "running" ? this.advance(run, agent) : this.windUp(run, agent);
    if (until === undefined) return;
    const wake = (): void => this.schedule(id);
    this.timers.set(id, setTimeout(wake, Math.min(LONGEST_TIMER_MS, Math.max(1, until - Date.now()))));
  }

  /** Gives the time at which to look again. A change to the run brings another look by itself. */
  private advance(run: Run, agent: Agent): number | undefined {
    const { fleet, runs } = this.parts;
    const { verify } = run;
    const step = verify?.checking
      ? this.check(run, verify, agent)
      : nextStep(run, agent, fleet.turns.latest(agent.id), Date.now());
    if (step.do === "wait") return step.until;
    if (step.do === "end") this.end(agent.id, step.status, { error: step.error });
    else if (step.do === "park") runs.change(agent.id, { parked: step.parked });
    else if (verify) runs.change(agent.id, { verify: { ...verify, attempt: verify.attempt + 1, checking: true } });
    return undefined;
  }

  private check(run: Run, current: NonNullable<Run["verify"]>, agent: Agent): Step {
    const { fleet, runs, checks } = this.parts;
    const { killAt = Infinity } = run;
    const result = checks.result(run, () => this.schedule(agent.id));
    if (!result)
      return Date.now() >= killAt ? timedOut(run) : { do: "wait", until: Math.min(killAt, Date.now() + CHECK_POLL_MS) };
    const verify = { ...current, checking: false, exit: result.exit };
    if (result.exit === 0) {
      this.end(agent.id, "completed", { verify });
    } else if (verify.attempt >= verify.maxAttempts || agent.ended) {
      const error = `\`${verify.command}\` exited with ${result.exit} on attempt ${verify.attempt}`;
      this.end(agent.id, "verify_failed", { verify, error, tail: result.output });
    } else {
      fleet.write(() => {
        tell(this.parts, agent, "VERIFY_REPORT", retryPrompt(verify, result));
        runs.change(agent.id, { verify, parked: undefined, afterTurn: fleet.turns.latest(agent.id)?.id });
      });
    }
    return { do: "wait" };
  }

  private windUp(run: Run, agent: Agent): number | undefined {
    const { fleet, runs, closer } = this.parts;
    if (run.stage === "answered") {
      const until = (run.endedAt ?? 0) + COST_MS;
      const isPriced = (this.pricedAt.get(agent.id) ?? 0) >= (agent.activity.turn?.outcome?.at ?? Infinity);
      const namesCosts = agent.details.costUsd !== undefined && !agent.ended;
      if (namesCosts && !isPriced && Date.now() < until) return until;
      runs.change(agent.id, { stage: "counted" });
      return undefined;
    }
    // A subagent stays for as long as its parent may have questions about its answer.
    const turn = run.report?.state === "done" ? run.report.turn : undefined;
    const isInUse = awaitsReport(run) || (turn !== undefined && turn === fleet.turns.current(run.launcher ?? ""));
    if (run.stage === "counted" && run.type === "subagent" && !agent.ended && isInUse) return undefined;
    if (this.closing.has(agent.id)) return undefined;
    this.closing.add(agent.id);
    // After the waiters have had their answer.
    setImmediate(async () => {
      await closer.close(run);
      this.closing.delete(agent.id);
      this.pricedAt.delete(agent.id);
    });
    return undefined;
  }
}

function retryPrompt({ command, attempt, maxAttempts }: NonNullable<Run["verify"]>, { exit, output }: CheckResult) {
  return [
    `Your work did not pass its check (attempt ${attempt} of ${maxAttempts}). This command exited with ${exit}:`,
    command,
    output ? `The end of its output:\n${output}` : "It printed nothing.",
    "Fix the cause, and end your turn. The check will then run again.",
  ].join("\n\n");
}
