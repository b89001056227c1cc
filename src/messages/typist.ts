import type { Composer, Input } from "../adapters/composer.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { pasteText } from "./envelope.ts";
import type { Blocker } from "./gate.ts";
import type { Keys } from "./keyboard.ts";
import type { Message, Write } from "./message.ts";
import { Paste } from "./paste.ts";
import type { Queue } from "./queue.ts";

export interface Desk {
  queue: Queue;
  fleet: Fleet;
  /** Applies all that hooks have reported up to now. */
  catchUp(): Promise<void> | undefined;
}

/** How long an agent may take to draw what it was given. */
export const DRAW_MS = 2000;
/** Both agents announce a tool before they can open its dialog, and take about this long between the two. */
const DIALOG_LEAD_MS = 200;
/** After this long at rest, nothing but the user opens a dialog. */
const CALM_MS = 500;
const MIN_CUT_LABEL = 24;

/** Puts text into one agent's input box and submits it, while the pane's lock is held. */
export class Typist {
  private rows = 0;
  private readonly pastes = new Map<string, Paste>();

  constructor(
    private readonly desk: Desk,
    private readonly id: string,
    readonly composer: Composer,
    readonly keys: Keys,
  ) {}

  /** As it is now: every look at the pane gives other events time to arrive. */
  get agent(): Agent | undefined {
    return this.desk.fleet.live.get(this.id);
  }

  /** The input box, or what is in the way of it. */
  async look(): Promise<Input | Blocker> {
    const screen = await this.keys.look();
    // After the screen, since the hook that announces a dialog is written before the dialog is drawn.
    await this.desk.catchUp();
    this.rows = screen.lines.length;
    if (screen.inMode) return { check: "screen", what: "copy mode" };
    const input = this.composer.read(screen);
    if (!input || this.mayOpenDialog()) return { check: "screen", what: "no composer" };
    return leadsTo(this.agent, input) ? input : { check: "screen", what: "other session" };
  }

  /** Looks until the input box is as expected, and gives the last look. */
  async lookFor(expected: (input: Input) => boolean): Promise<Input | Blocker> {
    const deadline = performance.now() + DRAW_MS;
    for (let pause = 2; ; pause = Math.min(50, pause * 1.5)) {
      const seen = await this.look();
      if (("text" in seen && expected(seen)) || performance.now() >= deadline || !this.agent) return seen;
      await Bun.sleep(pause);
    }
  }

  holds(input: Input, batch: readonly Message[]): boolean {
    return this.pasteOf(batch).isAloneIn(input);
  }

  /** Call it straight after a look that found the box empty. */
  async deliver(batch: readonly Message[], agent: Agent): Promise<void> {
    const { queue, fleet } = this.desk;
    const [first] = batch as [Message];
    const write = { batch: first.id, at: Date.now(), pasted: false, enters: 0 };
    const isCalm = first.attempts === 0 && first.body === "prompt" && restsSince(agent) + CALM_MS < write.at;
    fleet.write(() => {
      fleet.settle(agent.id);
      for (const { id, attempts } of batch)
        queue.move(id, "claimed", undefined, { write, attempts: attempts + 1, pane: agent.pane });
    });
    await this.keys.paste(this.pasteOf(this.stillTyped(batch)).pieces);
    if (!first.enter) return this.mark(batch, "sent", { pasted: true });
    if (!isCalm) {
      this.mark(batch, "claimed", { pasted: true });
      const seen = await this.lookFor((input) => this.holds(input, batch));
      if (!("text" in seen && this.holds(seen, batch))) return;
    }
    await this.submit(batch);
  }

  /** Call it straight after a look that found the batch in the box. */
  async submit(batch: readonly Message[]): Promise<void> {
    const typed = this.stillTyped(batch);
    if (typed.length === 0) return;
    this.mark(typed, "sent", { pasted: true, enters: (typed[0]?.write?.enters ?? 0) + 1, enteredAt: Date.now() });
    await this.keys.press("enter");
  }

  private mark(batch: readonly Message[], status: "claimed" | "sent", changes: Partial<Write>): void {
    const { queue, fleet } = this.desk;
    fleet.write(() => {
      for (const message of this.stillTyped(batch)) {
        const write = { ...(message.write as Write), ...changes };
        queue.change(message.id, { status, write }, status === message.status ? undefined : { method: status });
      }
    });
  }

  private stillTyped(batch: readonly Message[]): Message[] {
    const ids = new Set(batch.map(({ id }) => id));
    return this.desk.queue.openFor(this.id).filter(({ id, status }) => ids.has(id) && status !== "queued");
  }

  private pasteOf(batch: readonly Message[]): Paste {
    return this.pastes.getOrInsertComputed(batch.map(({ id }) => id).join(), () => {
      const text = pasteText(batch.map((message) => this.desk.queue.envelopeOf(message)));
      return new Paste(text, this.composer, this.rows);
    });
  }

  private mayOpenDialog(): boolean {
    const { activity, verdict } = this.agent ?? {};
    if (!activity || (verdict?.status === "waiting" && !verdict.ask?.afterTurn)) return true;
    const announcedAt = Math.max(activity.lastCall?.at ?? 0, activity.asks.at(-1)?.asked.at ?? 0);
    return Date.now() - announcedAt < DIALOG_LEAD_MS;
  }
}

/** A pane whose conversation has moved to the background can show any other that runs there. */
function leadsTo(agent: Agent | undefined, { label = "" }: Input): boolean {
  if (!agent?.job) return true;
  const expected = agent.job.label;
  return expected === label || (label.length >= MIN_CUT_LABEL && expected?.startsWith(label) === true);
}

function restsSince({ verdict, activity, since, registeredAt }: Agent): number {
  const isSure = activity.level?.value === "rest" || activity.level?.value === "ready";
  const rests = verdict.status === "idle" || verdict.status === "success";
  return isSure && rests ? Math.max(since, activity.level?.at ?? registeredAt) : Infinity;
}
