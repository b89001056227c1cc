import type { Agent } from "../fleet/agent.ts";
import type { Key, Screen } from "../mux/multiplexer.ts";
import { processTable } from "../os/process-table.ts";
import type { Room } from "../room/room.ts";

/** One pane, for as long as its lock is held. */
export interface Keys {
  look(): Promise<Screen>;
  /** Bracketed pastes, one for each piece. */
  paste(pieces: readonly string[]): Promise<void>;
  /** Text as if it were typed. */
  type(text: string): Promise<void>;
  press(...keys: Key[]): Promise<void>;
}

export class PaneBusy extends Error {}

const PATIENCE_MS = 30_000;

/** The only way to type into a pane. Those who use one pane take turns, so their keys never interleave. */
export class Keyboard {
  private readonly lines = new Map<string, Promise<unknown>>();

  constructor(private readonly room: Room) {}

  async use<Result>(pane: string, work: (keys: Keys) => Promise<Result>): Promise<Result> {
    const before = this.lines.get(pane);
    const { promise: finished, resolve: finish } = Promise.withResolvers<void>();
    const line = Promise.all([before, finished]);
    this.lines.set(pane, line);
    line.then(() => this.lines.get(pane) === line && this.lines.delete(pane));
    try {
      if (before) await withPatience(before);
      const { session } = this.room;
      return await work({
        look: () => session.screen(pane),
        paste: (pieces) => session.paste(pane, pieces),
        type: (text) => session.type(pane, text),
        press: (...keys) => session.press(pane, keys),
      });
    } finally {
      finish();
    }
  }

  /** The agent's pane, if keys that go there would reach it. After Ctrl-Z they would reach a shell. */
  paneOf({ pane, process, muxInstance, ended }: Agent): string | undefined {
    if (ended || muxInstance !== this.room.record.server?.instance || this.room.panes.get(pane ?? "")?.dead !== false)
      return undefined;
    const now = process && processTable.info(process.pid);
    return now && now.start === process.start && now.group === now.foreground ? pane : undefined;
  }
}

function withPatience(turn: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new PaneBusy("something else is typing into that pane")), PATIENCE_MS);
    turn.then(resolve).finally(() => clearTimeout(timer));
  });
}
