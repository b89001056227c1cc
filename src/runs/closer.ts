import type { Agent } from "../fleet/agent.ts";
import { openPane, planStop, type StopPlan, stopAgent } from "../fleet/control.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Presence } from "../fleet/presence.ts";
import type { Keyboard } from "../messages/keyboard.ts";
import { log } from "../os/log.ts";
import type { Room } from "../room/room.ts";
import type { Checks } from "./checks.ts";
import type { Reports } from "./reports.ts";
import type { Run } from "./run.ts";
import type { Runs } from "./runs.ts";

interface Parts {
  fleet: Fleet;
  room: Room;
  directory: Directory;
  presence: Presence;
  keyboard: Keyboard;
  runs: Runs;
  checks: Checks;
  reports: Reports;
}

const TAIL_LINES = 30;

/** An agent's live subagents and then itself: the order in which they are stopped. */
export function withChildren(fleet: Fleet, agent: Agent): Agent[] {
  return [...fleet.live.values().filter(({ parent }) => parent === agent.id), agent];
}

/** Clears away what a run that has ended leaves behind. */
export class Closer {
  constructor(
    private readonly parts: Parts,
    private readonly cancel: (agent: string, error: string) => void,
  ) {}

  async close(run: Run): Promise<void> {
    const { fleet, runs, checks } = this.parts;
    const agent = fleet.record(run.agent) as Agent;
    try {
      if (run.status !== "completed" && run.type !== "peer" && run.tail === undefined) await this.saveTail(agent);
      await checks.discard(run);
      if (!run.keep) await this.stop(agent, `its run ended as ${run.status}`);
      else if (run.type !== "peer" && !run.interrupted && (run.status === "timed_out" || run.status === "canceled"))
        await this.interrupt(run.agent);
    } catch (error) {
      log(`could not close ${run.id}`, error);
    }
    runs.change(run.agent, { stage: "closed" });
  }

  /** Stops an agent, its subagents first. */
  async stop(agent: Agent, cause: string): Promise<void> {
    const { fleet, reports } = this.parts;
    const family = withChildren(fleet, agent);
    // A report of their end would only start another turn.
    reports.drop(
      agent,
      family.map(({ id }) => id),
    );
    for (const member of family) {
      const reason = member === agent ? cause : "its parent was stopped";
      this.cancel(member.id, reason);
      await stopAgent(this.parts, this.planStop(member), reason);
    }
  }

  /** A run keeps its plan, since after a crash the processes that its agent left could no longer be traced. */
  private planStop(agent: Agent): StopPlan {
    const { fleet, room, runs } = this.parts;
    const run = runs.of(agent.id);
    const plan = run?.stopPlan ?? planStop(room, fleet.record(agent.id) ?? agent);
    if (run && !run.stopPlan) runs.change(agent.id, { stopPlan: plan });
    return plan;
  }

  private async saveTail(agent: Agent): Promise<void> {
    const { room, runs } = this.parts;
    const pane = openPane(room, agent);
    const screen = pane && (await room.session.capture(pane.id, { ansi: false }).catch(() => undefined));
    const lines = screen?.split("\n").filter((line) => line.trim() !== "");
    if (lines) runs.change(agent.id, { tail: lines.slice(-TAIL_LINES).join("\n") });
  }

  /** A pane that is kept is there to be looked at, and its agent must not work on past the run. */
  private async interrupt(id: string): Promise<void> {
    const { fleet, keyboard } = this.parts;
    const agent = fleet.live.get(id);
    const pane = agent && keyboard.paneOf(agent);
    if (pane === undefined || fleet.turns.current(id) === undefined) return;
    // Marked first: a second Escape would open a menu.
    this.parts.runs.change(id, { interrupted: true });
    await keyboard.use(pane, async (keys) => (await keys.look()).inMode || keys.press("escape"));
  }
}
