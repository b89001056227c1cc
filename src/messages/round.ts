import type { Input } from "../adapters/composer.ts";
import { adapterFor } from "../adapters/registry.ts";
import type { Config } from "../config/keys.ts";
import { askId } from "../fleet/activity.ts";
import { type Agent, contextTokens } from "../fleet/agent.ts";
import { isBetweenTurns } from "../fleet/status.ts";
import { compactCommand, needsCompaction } from "./compaction.ts";
import { Drafts } from "./drafts.ts";
import { type FollowUp, followUp, type Sight } from "./follow-up.ts";
import { type Blocker, batchOf, blockerOf, readyMessages } from "./gate.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Message, Write } from "./message.ts";
import type { Receipts } from "./receipts.ts";
import { type Desk, DRAW_MS, Typist } from "./typist.ts";

export interface Office extends Desk {
  keyboard: Pick<Keyboard, "use" | "paneOf">;
  receipts: Receipts;
  config(): Config;
  /** Whether a person may be typing in this pane right now. */
  isAttended(pane: string): boolean;
  /** Whether a hook's report since then may have been lost. */
  mayHaveMissed(since: number): boolean;
}

const MAX_BATCH_LENGTH = 100_000;
/** An agent ignores a key that comes just as its dialog opens. */
const DEAF_MS = 400;
const DIALOG_DRAW_MS = 1500;
const INTERRUPT_MS = 5000;

/** Takes one agent's messages a step further each time that it is run. All that must survive a crash is in the queue. */
export class Round {
  /** What the last look at the pane found in the way. */
  blocker: Blocker | undefined;
  private readonly drafts: Drafts;

  constructor(
    private readonly office: Office,
    private readonly id: string,
  ) {
    this.drafts = new Drafts(office.queue, id);
  }

  /** True if it should run again soon, because it waits for something that no event announces. */
  async run(): Promise<boolean> {
    const { queue, fleet, keyboard } = this.office;
    const agent = fleet.live.get(this.id);
    const composer = agent && adapterFor(agent.kind)?.composer;
    if (!agent || !composer) return false;
    const typed = queue.openFor(this.id).filter(({ status }) => status !== "queued");
    const due = typed.filter(({ write }) => Date.now() > (write?.enteredAt ?? write?.at ?? 0) + DRAW_MS);
    const owesDraft = queue.composerOf(this.id).draftAside !== undefined;
    const awaitsDismissal = agent.verdict.ask?.afterTurn === true;
    if (due.length === 0 && !owesDraft && !awaitsDismissal && !this.next()) {
      this.blocker = undefined;
      return typed.length > 0;
    }

    const pane = keyboard.paneOf(agent);
    if (pane === undefined) {
      this.blocker = { check: "pane" };
      return true;
    }
    await keyboard.use(pane, async (keys) => {
      const typist = new Typist(this.office, this.id, composer, keys);
      const seen = await typist.look();
      const input = "text" in seen ? seen : undefined;
      this.blocker = "check" in seen ? seen : undefined;
      if (await this.followUp(typist, due, input)) return;
      if (input) this.noteDismissal(typist.agent);
      if (await this.escape(typist)) return;
      if (input) await this.deliverNext(typist, input, pane);
    });
    return true;
  }

  /** The message that could be typed now, unless the screen says otherwise. */
  private next(): Message | undefined {
    const agent = this.office.fleet.live.get(this.id);
    const open = this.office.queue.openFor(this.id);
    const [first] = readyMessages(open, Date.now());
    return agent && first && !blockerOf(first, open, agent, Date.now()) ? first : undefined;
  }

  /** True if it pressed a key. */
  private async followUp(typist: Typist, due: Message[], input: Input | undefined): Promise<boolean> {
    const dueBatches = new Set(due.map(({ write }) => write?.batch));
    const typed = this.office.queue.openFor(this.id).filter(({ status }) => status !== "queued");
    // Two pastes can look the same, and each went into an empty box: so what is there is the last one.
    const lastAt = Math.max(...typed.map(({ write }) => (write as Write).at));
    for (const [id, batch] of Map.groupBy(typed, ({ write }) => (write as Write).batch)) {
      const { agent } = typist;
      if (!agent || !dueBatches.has(id)) continue;
      const write = batch[0]?.write as Write;
      const mayBeThere = write.at === lastAt && write.goneAt === undefined;
      const sight: Sight = input && { input, isOurs: mayBeThere && typist.holds(input, batch) };
      if (input?.text === "" && write.pasted && write.goneAt === undefined) {
        for (const message of batch) this.office.queue.change(message.id, { write: { ...write, goneAt: Date.now() } });
        continue;
      }
      const decision = followUp(batch[0] as Message, agent, sight, Date.now(), () =>
        this.office.mayHaveMissed(write.at),
      );
      if (decision.step === "enter") {
        await typist.submit(batch);
        return true;
      }
      this.office.fleet.write(() => this.record(decision, batch, agent));
    }
    return false;
  }

  private record(decision: Exclude<FollowUp, { step: "enter" }>, batch: Message[], agent: Agent): void {
    const { queue, receipts } = this.office;
    if (decision.step === "wait" && decision.mixed) this.blocker = { check: "screen", what: "mixed" };
    if (decision.step === "accept") receipts.acceptRecorded(agent, batch);
    for (const { id, unconfirmed } of batch) {
      if (decision.step === "close") queue.move(id, decision.status, decision.reason);
      if (decision.step !== "requeue") continue;
      queue.move(id, "queued", decision.reason, { unconfirmed: unconfirmed + Number(decision.unconfirmed ?? false) });
    }
  }

  /** Nothing reports the end of a dialog that opens after its turn. With the input box back, it holds nothing up. */
  private noteDismissal(agent: Agent | undefined): void {
    const { fleet } = this.office;
    if (!agent?.verdict.ask?.afterTurn || Date.now() < agent.since + DIALOG_DRAW_MS) return;
    fleet.write(() => fleet.apply(this.id, { type: "dismissed", at: Date.now(), source: "command" }));
  }

  /** For `--force` and `--interrupt`. True while what Escape was pressed for has not closed. */
  private async escape({ agent, keys }: Typist): Promise<boolean> {
    const { queue, fleet } = this.office;
    const message = this.next();
    if (!agent || !message) return false;
    const { ask, status, settling } = agent.verdict;
    const { turn } = agent.activity;
    const interrupts = message.mode === "interrupt" && status === "running" && !settling && !isBetweenTurns(agent);
    const target = ask ? askId(agent.id, ask) : interrupts && !turn?.outcome && `turn ${fleet.turns.current(this.id)}`;
    if (!target) return false;
    // A second Escape would open a menu. An agent that works on regardless gets the message in its turn.
    if (message.escaped === target) return ask !== undefined || Date.now() < message.updatedAt + INTERRUPT_MS;
    const isInCopyMode = this.blocker?.check === "screen" && this.blocker.what === "copy mode";
    if (isInCopyMode || (ask && Date.now() < agent.since + DEAF_MS) || (!ask && this.blocker)) return true;
    queue.change(message.id, { escaped: target }, { method: ask ? "dismissed the ask" : "interrupted the turn" });
    await keys.press("escape");
    return true;
  }

  private async deliverNext(typist: Typist, input: Input, pane: string): Promise<void> {
    const next = this.next();
    if (!next) return this.drafts.restore(typist, input);
    if (!(await this.drafts.makeRoom(typist, input, next, this.office.isAttended(pane)))) {
      this.blocker = { check: "screen", what: "draft" };
      return;
    }
    const { queue } = this.office;
    const { agent } = typist;
    const first = this.next();
    if (!agent || !first || agent.verdict.ask) return;
    this.compactFirst(first, agent);
    let length = 0;
    const batch = batchOf(readyMessages(queue.openFor(this.id), Date.now()), agent, Date.now()).filter(({ id }, at) => {
      if (length <= MAX_BATCH_LENGTH) length += queue.textOf(id).length;
      return at === 0 || length <= MAX_BATCH_LENGTH;
    });
    await typist.deliver(batch, agent);
  }

  private compactFirst(message: Message, agent: Agent): void {
    const { queue, fleet } = this.office;
    const config = this.office.config();
    // In the middle of a turn the command would be refused, or would run only after the message.
    if (
      message.body !== "prompt" ||
      message.compaction ||
      (agent.verdict.status === "running" && !isBetweenTurns(agent))
    )
      return;
    const text = compactCommand(agent, config["harness.compact_instruction"]);
    if (!text || !needsCompaction(agent, message.smartCompact, config, queue.composerOf(this.id).compactedAt)) return;
    fleet.write(() => {
      const { address, lane, mode, gate, order } = message;
      const sender = { origin: "harness", type: "COMPACT" } as const;
      const terms = { address, lane, mode, gate, order: order - 0.5 };
      const command = queue.add({ ...terms, to: agent, text, sender, header: false, body: "command" });
      queue.change(message.id, { compaction: command.id }, { method: "compacting first", reason: command.id });
      queue.noteComposer(this.id, { compactedAt: contextTokens(agent) });
    });
  }
}
