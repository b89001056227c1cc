import type { Input } from "../adapters/composer.ts";
import { adapterFor } from "../adapters/registry.ts";
import type { Config } from "../config/keys.ts";
import { askId } from "../fleet/activity.ts";
import { type Agent, contextTokens } from "../fleet/agent.ts";
import { isBetweenTurns } from "../fleet/status.ts";
import { compactCommand, needsCompaction } from "./compaction.ts";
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
}

const MAX_BATCH_LENGTH = 100_000;
/** How long a draft must have stayed the same before it is set aside: in a pane with the focus, and in another. */
const STILL_MS = { attended: 5000, unattended: 400 };
const INTERRUPT_MS = 5000;

/** Takes one agent's messages a step further each time that it is run. All that must survive a crash is in the queue. */
export class Round {
  /** What the last look at the pane found in the way. */
  blocker: Blocker | undefined;
  private draft: { text: string; since: number; tried?: boolean } | undefined;

  constructor(
    private readonly office: Office,
    private readonly id: string,
  ) {}

  /** True if it should run again soon, because it waits for something that no event announces. */
  async run(): Promise<boolean> {
    const { queue, fleet, keyboard } = this.office;
    const agent = fleet.live.get(this.id);
    const composer = agent && adapterFor(agent.kind)?.composer;
    if (!agent || !composer) return false;
    const typed = queue.openFor(this.id).filter(({ status }) => status !== "queued");
    const due = typed.filter(({ write }) => Date.now() > (write?.enteredAt ?? write?.at ?? 0) + DRAW_MS);
    const owesDraft = queue.composerOf(this.id).draftAside === true;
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

  /** The message that could be typed now, as far as anything but the screen tells. */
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
      const sight: Sight = input && { input, isOurs: batch[0]?.write?.at === lastAt && typist.holds(input, batch) };
      const decision = followUp(batch[0] as Message, agent, sight, Date.now());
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
    if (!agent?.verdict.ask?.afterTurn || Date.now() < agent.since + DRAW_MS) return;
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
    // An agent ignores a key that comes just as its dialog opens.
    if (isInCopyMode || (ask && Date.now() < agent.since + STILL_MS.unattended) || (!ask && this.blocker)) return true;
    queue.change(message.id, { escaped: target }, { method: ask ? "dismissed the ask" : "interrupted the turn" });
    await keys.press("escape");
    return true;
  }

  private async deliverNext(typist: Typist, input: Input, pane: string): Promise<void> {
    if (!this.next()) return this.restoreDraft(typist, input);
    if (input.text !== "" && !(await this.setDraftAside(typist, input, pane))) {
      this.blocker = { check: "screen", what: "draft" };
      return;
    }
    this.draft = undefined;
    const { queue } = this.office;
    const { agent, composer } = typist;
    const first = this.next();
    if (!agent || !first || agent.verdict.ask) return;
    this.compactFirst(first, agent);
    let length = 0;
    const batch = batchOf(readyMessages(queue.openFor(this.id), Date.now()), agent, Date.now()).filter(({ id }, at) => {
      if (length <= MAX_BATCH_LENGTH) length += queue.textOf(id).length;
      return at === 0 || length <= MAX_BATCH_LENGTH;
    });
    const returnsByItself = composer.draft?.returnsOnSubmit && queue.composerOf(this.id).draftAside;
    await typist.deliver(batch, agent);
    if (returnsByItself) queue.noteComposer(this.id, { draftAside: false });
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

  /** True once the box is empty. */
  private async setDraftAside(typist: Typist, { text, canSetAside }: Input, pane: string): Promise<boolean> {
    const { draft: keys } = typist.composer;
    if (this.draft?.text !== text) this.draft = { text, since: Date.now() };
    const still = STILL_MS[this.office.isAttended(pane) ? "attended" : "unattended"];
    const isOwed = this.office.queue.composerOf(this.id).draftAside;
    if (!keys || !canSetAside || this.draft.tried || Date.now() < this.draft.since + still) return false;
    if (this.next()?.enter === false) return false;
    // The user may have bound these keys to something else.
    this.draft.tried = true;
    if (!isOwed) this.office.queue.noteComposer(this.id, { draftAside: true });
    await typist.keys.press(...keys.setAside);
    const seen = await typist.lookFor((input) => input.text === "");
    return "text" in seen && seen.text === "";
  }

  private async restoreDraft(typist: Typist, input: Input): Promise<void> {
    const { queue } = this.office;
    const isTyping = queue
      .openFor(this.id)
      .some(({ status, body }) => status === "claimed" || (status === "sent" && body === "prompt"));
    if (!queue.composerOf(this.id).draftAside || isTyping) return;
    // The box can still show the message that has just been taken.
    const seen = input.text === "" ? input : await typist.lookFor(({ text }) => text === "");
    if ("check" in seen) return;
    // Marked afterwards: after a crash the box shows whether the key was pressed.
    if (seen.text === "") await typist.keys.press(...(typist.composer.draft?.restore ?? []));
    queue.noteComposer(this.id, { draftAside: false });
  }
}
