import type { Answer, Dialog, Dialogs, Move } from "../../adapters/dialog.ts";
import { adapterFor } from "../../adapters/registry.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import { type Entry, entryOf, isBeingAnswered } from "../../fleet/ledger.ts";
import { errorMessage, UserError } from "../../os/errors.ts";
import type { Spool } from "../../spool/spool.ts";
import type { Keyboard, Keys } from "../keyboard.ts";
import { type Asking, openAsks } from "./open.ts";

export interface Desk {
  fleet: Fleet;
  keyboard: Keyboard;
  spool: Spool;
}

export interface Order {
  /** The id of the call. */
  typist: string;
  by: string | undefined;
  asking: Asking;
  handle: string;
  answer: Answer;
  chosen: string[];
}

/** How long an agent may take to draw a dialog, or what a key did to it. */
const DRAW_MS = 3000;
const LOOK_EVERY_MS = 15;
const MAX_MOVES = 200;
/** A longer one is shown as a placeholder, which could stand for any text. */
const SMALL_PASTE = /.{1,400}/gsu;

/** Why no key may be pressed now. `passes` if it may be only that the agent has yet to draw. */
interface Obstacle {
  why: string;
  passes?: boolean;
}

/** Takes one answer through its dialog. Each key follows a look that found this very ask's dialog in front. */
export class Answering {
  private hasTyped = false;
  private rows = 0;

  constructor(
    private readonly desk: Desk,
    private readonly order: Order,
    private readonly dialogs: Dialogs,
  ) {}

  async run(): Promise<void> {
    const pane = this.desk.keyboard.paneOf(this.order.asking.agent);
    try {
      if (pane === undefined) throw new Error("it is suspended, or its pane is gone");
      await this.desk.keyboard.use(pane, (keys) => this.drive(keys, pane));
    } catch (error) {
      throw error instanceof UserError ? error : this.failure(errorMessage(error));
    }
  }

  private async drive(keys: Keys, pane: string): Promise<void> {
    await this.lookFor(keys, pane, () => true);
    await Bun.sleep(this.dialogs.deafMs);
    let dialog = await this.lookFor(keys, pane, () => true);
    if (dialog.page !== 0) throw this.failure("someone is answering it in the pane");
    for (let moves = 0; moves < MAX_MOVES; moves++) {
      const move = dialog.move(this.order.answer);
      if (!move) break;
      // Marked first, so that a server that is killed here does not press the key again.
      if (!this.hasTyped || move.last)
        this.note({
          typist: this.order.typist,
          by: this.order.by,
          typedAt: Date.now(),
          chosen: move.last ? this.order.chosen : undefined,
        });
      this.hasTyped = true;
      await this.make(keys, move);
      if (move.last) return this.watchClose(keys);
      const before: Dialog = dialog;
      // A text arrives in pieces.
      const isDrawn = (next: Dialog): boolean =>
        next.state !== before.state && (!("paste" in move) || next.move(this.order.answer) !== undefined);
      dialog = await this.lookFor(keys, pane, isDrawn);
      if (dialog.page !== before.page && dialog.page !== before.page + 1) break;
    }
    throw this.failure("its dialog does not offer that answer in a form that RimZ knows");
  }

  private make(keys: Keys, move: Move): Promise<void> {
    if ("press" in move) return keys.press(move.press);
    if ("type" in move) return keys.type(move.type);
    // A space closes the picker of an `@word`, and keeps a backslash from swallowing the Enter.
    const text = move.paste.replace(/(\\|[@$/]\S*)$/, "$1 ");
    const pieces = adapterFor(this.order.asking.agent.kind)?.composer.pieces?.(text, this.rows);
    return keys.paste(pieces ?? text.match(SMALL_PASTE) ?? []);
  }

  private async lookFor(keys: Keys, pane: string, isExpected: (dialog: Dialog) => boolean): Promise<Dialog> {
    for (const deadline = Date.now() + DRAW_MS; ; await Bun.sleep(LOOK_EVERY_MS)) {
      const seen = await this.look(keys, pane);
      if ("why" in seen && (!seen.passes || Date.now() > deadline)) throw this.failure(seen.why);
      if ("state" in seen && isExpected(seen)) return seen;
      if (Date.now() > deadline) throw this.failure("its dialog did not take a key");
    }
  }

  private async look(keys: Keys, pane: string): Promise<Dialog | Obstacle> {
    const { asking, typist } = this.order;
    const screen = await keys.look();
    // After the screen, since the hook that announces a dialog is written before the dialog is drawn.
    await this.desk.spool.drain();
    this.rows = screen.lines.length;
    const open = openAsks(this.desk.fleet.live.get(asking.agent.id));
    const now = open.find(({ id }) => id === asking.id);
    if (!now) return { why: "that ask is no longer open" };
    const entry = entryOf(now.agent.activity.ledger, now.ask);
    if (entry && entry.typist !== typist && isBeingAnswered(entry, Date.now()))
      return { why: "another answer has been typed into it" };
    if (this.desk.keyboard.paneOf(now.agent) !== pane) return { why: "it is suspended, or its pane is gone" };
    if (screen.inMode) return { why: "its pane is in copy mode" };
    const dialog = this.dialogs.read(screen, now.ask);
    if (!dialog) return { why: "its pane does not show that ask's dialog", passes: true };
    const hasTwin = open.some((other) => other !== now && this.dialogs.read(screen, other.ask));
    return hasTwin ? { why: "the dialog in its pane could be that of another open ask" } : dialog;
  }

  /** Nothing reports the end of a dialog that opened after its turn, nor of one that gives way to the next. */
  private async watchClose(keys: Keys): Promise<void> {
    const { fleet } = this.desk;
    const { asking, answer } = this.order;
    const isDismissal = asking.ask.afterTurn === true && "decision" in answer && !answer.decision.grants;
    for (const deadline = Date.now() + DRAW_MS; Date.now() < deadline; await Bun.sleep(LOOK_EVERY_MS)) {
      const open = openAsks(fleet.live.get(asking.agent.id));
      const others = open.filter(({ id }) => id !== asking.id);
      if (others.length === open.length || (others.length === 0 && !isDismissal)) return;
      const screen = await keys.look();
      if (isDismissal && adapterFor(asking.agent.kind)?.composer.read(screen))
        return fleet.write(() =>
          fleet.apply(asking.agent.id, { type: "dismissed", at: Date.now(), source: "command" }),
        );
      if (others.some(({ ask }) => this.dialogs.read(screen, ask))) return this.note({ closed: true });
    }
  }

  private note(changes: Partial<Entry>): void {
    const { fleet } = this.desk;
    const { agent, ask } = this.order.asking;
    fleet.write(() =>
      fleet.update(agent.id, (now) => {
        const mine = entryOf(now.activity.ledger, ask);
        if (!mine) throw this.failure("that ask is no longer open");
        const ledger = now.activity.ledger.map((entry) => (entry === mine ? { ...entry, ...changes } : entry));
        return { ...now, activity: { ...now.activity, ledger } };
      }),
    );
  }

  private failure(why: string): UserError {
    const { handle } = this.order;
    if (this.hasTyped) return unconfirmed(handle, `the answer to ${handle} was typed only in part: ${why}`);
    return new UserError("usage", `nothing was typed for ${handle}: ${why}`, {
      fix: `see \`rimz asks\`, or go to the pane with \`rimz agents focus ${handle}\``,
    });
  }
}

export function unconfirmed(handle: string, message: string): UserError {
  return new UserError("unconfirmed", message, {
    fix: `do not send it again: look at the pane with \`rimz agents focus ${handle}\``,
  });
}
