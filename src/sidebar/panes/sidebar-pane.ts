import { paneOf } from "../../cards/card.ts";
import { visitingOrder } from "../../cards/order.ts";
import type { Pane, Tab } from "../../mux/multiplexer.ts";
import { renderLine, type Styling } from "../../term/style.ts";
import { type Frame, renderFrame } from "../view/frame.ts";
import { type Action, readAction } from "../view/keys.ts";
import type { Model, Row } from "../view/model.ts";
import { openKeyboard } from "./keyboard.ts";
import type { Screen } from "./screen.ts";

export interface Host {
  model(): Model;
  styling(): Styling;
  spin(): number | undefined;
  /** Leaves this sidebar for a pane, or without one for wherever its tab's focus was. */
  leave(from: Tab, pane: string | undefined): void;
}

const RETRY_MS = 5;

/** One tab's sidebar: what it has selected and scrolled to, its screen and its keys. */
export class SidebarPane {
  /** Its screen is behind the room's state. */
  stale = true;
  private keyboard: { close(): void } | undefined;
  private frame: Frame | undefined;
  private retry: Timer | undefined;
  /** The tab's work pane that last had the focus. The selection follows it until a key moves that. */
  private workPane: string | undefined;
  private cursor: string | undefined;
  private view = { scroll: 0, reveal: false, help: false };

  constructor(
    private readonly host: Host,
    private readonly screen: Screen,
    private readonly fifo: string,
    public tab: Tab,
    public pane: Pane,
  ) {
    this.update(tab, pane);
  }

  get animated(): boolean {
    return this.frame?.animated ?? false;
  }

  get visible(): boolean {
    return this.tab.active && (!this.tab.zoomed || this.pane.active);
  }

  update(tab: Tab, pane: Pane): void {
    if (pane.width !== this.pane.width || pane.height !== this.pane.height) this.screen.forget();
    if (this.pane.active && !pane.active) {
      // Back to the top, where those who need the user are.
      this.view = { scroll: this.view.reveal ? 0 : this.view.scroll, reveal: false, help: false };
      this.cursor = undefined;
    }
    this.tab = tab;
    this.pane = pane;
    this.workPane = tab.panes.find((other) => other.active && !other.sidebar)?.id ?? this.workPane;
    this.keyboard ??= openKeyboard(this.fifo, (sequence) => this.hear(sequence));
  }

  paint(): void {
    const model = this.host.model();
    const { width, height, active: focused } = this.pane;
    const selected = this.selection(model)?.key;
    this.frame = renderFrame(model, {
      ...this.view,
      width,
      height,
      focused,
      selected,
      expand: false,
      spin: this.host.spin(),
    });
    this.view.scroll = this.frame.scroll;
    this.stale = false;
    const styling = this.host.styling();
    clearTimeout(this.retry);
    if (!this.screen.paint(this.frame.lines.map((line) => renderLine(line, styling)))) {
      this.retry = setTimeout(() => this.paint(), RETRY_MS);
    }
  }

  close(): void {
    clearTimeout(this.retry);
    this.keyboard?.close();
    this.screen.close();
  }

  private selection(model: Model): Row | undefined {
    const rows = rowsOf(model);
    return (
      rows.find((row) => row.key === this.cursor) ??
      rows.find((row) => row.pane !== undefined && row.pane === this.workPane)
    );
  }

  private hear(sequence: string): void {
    const action = readAction(sequence);
    if (!action) return;
    if (this.view.help) this.view.help = false;
    else this.act(action);
    this.paint();
  }

  private act(action: Action): void {
    const model = this.host.model();
    const rows = rowsOf(model);
    const selected = this.selection(model);
    const go = (pane: string | undefined): void => {
      if (pane !== undefined) this.host.leave(this.tab, pane);
    };
    switch (action.type) {
      case "move": {
        const from = selected ? rows.indexOf(selected) : -action.by;
        this.cursor = rows[Math.max(0, Math.min(rows.length - 1, from + action.by))]?.key;
        this.view.reveal = true;
        break;
      }
      case "visit": {
        const queue = visitingOrder(rows.flatMap((row) => (row.type === "agent" ? row.card : [])));
        const here = queue.findIndex((card) => card.agent.id === selected?.key);
        // The unread come first wherever the user stands; the rest take turns.
        const start = action.by > 0 && (here < 0 || queue[0]?.unread) ? 0 : Math.max(0, here) + action.by;
        const next = queue.at(start % queue.length);
        go(next && paneOf(next));
        break;
      }
      case "scroll":
        this.view = { ...this.view, scroll: this.view.scroll + action.by, reveal: false };
        break;
      case "click":
        // By the frame that is on the screen, which is what the user aimed at.
        go(this.frame?.childPanes.get(action.line) ?? this.frame?.targets[action.line]?.pane);
        break;
      case "open":
        go(selected?.pane);
        break;
      case "leave":
        this.host.leave(this.tab, undefined);
        break;
      case "help":
        this.view.help = true;
        break;
      case "repaint":
        this.screen.forget();
        break;
      case "unbound":
        break;
    }
  }
}

function rowsOf(model: Model): Row[] {
  return model.groups.flatMap((group) => group.rows);
}
