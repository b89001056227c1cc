import { jest } from "bun:test";
import type { AgentEvent, Fact } from "../../src/adapters/events.ts";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { Fleet } from "../../src/fleet/fleet.ts";
import { fleetSchema } from "../../src/fleet/schema.ts";
import type { Keys } from "../../src/messages/keyboard.ts";
import { Queue } from "../../src/messages/queue.ts";
import { Receipts } from "../../src/messages/receipts.ts";
import { Round } from "../../src/messages/round.ts";
import { messagesSchema } from "../../src/messages/schema.ts";
import { Store } from "../../src/store/store.ts";

export class Killed extends Error {}

/** How long after its hook a dialog is drawn. */
const DIALOG_MS = 5;

/**
 * An agent that behaves as badly as the real ones do: a paste joins a draft, a dialog swallows it, and Enter approves.
 * It runs on fake timers, and draws Codex's input box.
 */
class SimulatedAgent {
  box = "";
  isWorking = false;
  inCopyMode = false;
  /** A dialog is to open just as the next paste comes. */
  swallowsPaste = false;
  /** How late its prompt hook is. */
  receiptLagMs = 0;
  readonly submitted: string[] = [];
  approvals = 0;
  private dialogAt: number | undefined;
  private killed = "";
  private reports: { dueAt: number; event: AgentEvent }[] = [];

  get showsDialog(): boolean {
    return Date.now() >= (this.dialogAt ?? Infinity);
  }

  report(fact: Fact, lagMs = 0): void {
    this.reports.push({ dueAt: Date.now() + lagMs, event: { ...fact, at: Date.now(), source: "hook" } });
  }

  takeReports(): AgentEvent[] {
    const due = this.reports.filter(({ dueAt }) => dueAt <= Date.now());
    this.reports = this.reports.filter((report) => !due.includes(report));
    return due.map(({ event }) => event);
  }

  /** With no lead, it is there before its hook has been heard. */
  openDialog(leadMs = DIALOG_MS): void {
    if (!this.isWorking || this.dialogAt !== undefined) return;
    this.report({ type: "asked", call: "tool", ask: { kind: "permission", text: "rm -r build" } });
    this.dialogAt = Date.now() + leadMs;
  }

  closeDialog(): void {
    if (!this.showsDialog) return;
    this.dialogAt = undefined;
    this.report({ type: "tool_ended", call: "tool" });
  }

  endTurn(): void {
    if (!this.isWorking || this.dialogAt !== undefined) return;
    this.isWorking = false;
    this.report({ type: "turn_ended", final: true });
    this.report({ type: "level", level: "rest" });
  }

  screen() {
    const rows = this.showsDialog ? ["Run this?", "› 1. Yes", "  2. No"] : this.box.split("\n");
    const lines = this.showsDialog ? rows : ["────", ...rows.map((row, at) => `${at ? " " : "›"} ${row}`), "────"];
    return { lines, cursor: { x: 2, y: rows.length, visible: !this.showsDialog }, inMode: this.inCopyMode };
  }

  paste(text: string): void {
    if (this.swallowsPaste && this.isWorking) {
      this.swallowsPaste = false;
      this.openDialog(0);
    }
    if (!this.showsDialog) this.box += text;
  }

  press(key: string): void {
    if (this.inCopyMode) return;
    if (this.showsDialog) {
      if (key === "enter") this.approvals++;
      if (key === "enter" || key === "escape") this.closeDialog();
    } else if (key === "ctrl-u") {
      [this.killed, this.box] = [this.box, ""];
    } else if (key === "ctrl-y") {
      this.box += this.killed;
    } else if (key === "enter" && this.box.trim() !== "") {
      this.submitted.push(this.box.trim());
      this.report({ type: "turn_started", prompt: this.box.trim() }, this.receiptLagMs);
      if (!this.isWorking) this.report({ type: "level", level: "busy" });
      [this.box, this.isWorking] = ["", true];
    }
  }
}

/** The real queue, rules and store, typing to a simulated agent. */
export class SimulatedServer {
  readonly store = new Store(":memory:", [fleetSchema, messagesSchema]);
  readonly agent = new SimulatedAgent();
  readonly id: string;
  fleet: Fleet;
  queue: Queue;
  /** What happens before and after each of the next uses of the pane. */
  interruptions: (() => void)[] = [];
  /** Reports are lost. */
  isDiskFull = false;
  private round: Round;

  constructor() {
    const fleet = new Fleet(this.store);
    this.id = fleet.write(() => fleet.add({ kind: "codex", cwd: "/", muxInstance: "", pane: "%1", hooked: true })).id;
    this.agent.report({ type: "level", level: "rest" });
    this.restart();
  }

  /** Forgets all that is not in the store. */
  restart(): void {
    jest.clearAllTimers();
    const fleet = new Fleet(this.store);
    const queue = new Queue(this.store, fleet);
    const keyboard = { paneOf: () => "%1", use: (_, work) => work(this.keys()) };
    const office = { fleet, queue, keyboard, receipts: new Receipts(queue, fleet), config: () => DEFAULT_CONFIG };
    const hooks = { catchUp: () => this.catchUp(), mayHaveMissed: () => this.isDiskFull };
    this.round = new Round({ ...office, ...hooks, isAttended: () => false }, this.id);
    Object.assign(this, { fleet, queue });
  }

  async step(): Promise<void> {
    this.catchUp();
    await this.round.run().catch((error) => {
      if (!(error instanceof Killed)) throw error;
      this.restart();
    });
  }

  catchUp(): undefined {
    this.fleet.write(() => {
      for (const event of this.agent.takeReports()) if (!this.isDiskFull) this.fleet.apply(this.id, event);
      this.fleet.update(this.id, (agent) => (agent.reported ? agent : { ...agent, reported: true }));
    });
  }

  private keys(): Keys {
    const use = async <Result>(effect: () => Result): Promise<Result> => {
      this.interruptions.shift()?.();
      const result = effect();
      jest.advanceTimersByTime(1);
      this.interruptions.shift()?.();
      return result;
    };
    const { agent } = this;
    return {
      look: () => use(() => agent.screen()),
      paste: (pieces) => use(() => agent.paste(pieces.join(""))),
      type: (text) => use(() => agent.paste(text)),
      press: (...keys) => use(() => keys.forEach(agent.press, agent)),
    };
  }
}
