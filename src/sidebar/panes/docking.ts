import type { Tab } from "../../mux/multiplexer.ts";
import type { Room } from "../../room/room.ts";
import type { Settings } from "../../room/settings.ts";
import { sidebarWidth } from "../view/width.ts";
import { holderArgv } from "./holder.ts";

/** A sidebar that ends as soon as it is docked must not be docked again without a pause. */
const REDOCK_MS = 1000;

/** Keeps one sidebar of the right width in every tab, and closes a tab that has nothing else left. */
export class Docking {
  /** For each tab, the shape that its sidebar was last sized for. In between, a border stays where the user drags it. */
  private readonly sizedFor = new Map<string, { tabWidth: number; panes: number; width: number }>();
  private readonly dockedAt = new Map<string, number>();
  private work: Promise<void> | undefined;
  private later: Timer | undefined;

  constructor(
    private readonly room: Room,
    private readonly settings: Settings,
    private readonly directory: string,
  ) {
    room.looked.on(() => this.review());
    settings.changed.on(() => this.review());
  }

  sidebarFor(tabWidth: number): { argv: string[]; width: number } {
    return { argv: holderArgv(this.directory), width: sidebarWidth(tabWidth, this.settings.config) };
  }

  async settled(): Promise<void> {
    while (this.work) await this.work;
  }

  review(): void {
    if (this.work) return;
    const tabs = this.room.layout?.tabs ?? [];
    for (const known of [this.sizedFor, this.dockedAt]) {
      for (const id of known.keys()) if (!tabs.some((tab) => tab.id === id)) known.delete(id);
    }
    const repairs = tabs.flatMap((tab) => this.repairOf(tab) ?? []);
    if (repairs.length > 0) this.work = this.repair(repairs);
  }

  private async repair(repairs: Promise<unknown>[]): Promise<void> {
    // One fails when its tab has just closed or is too narrow, and the next listing shows which.
    await Promise.allSettled(repairs);
    await this.room.lookAgain();
    this.work = undefined;
    this.review();
  }

  private repairOf(tab: Tab): Promise<unknown> | undefined {
    const { session } = this.room;
    const sidebars = tab.panes.filter((pane) => pane.sidebar);
    const sidebar = sidebars.length < tab.panes.length ? sidebars.find((pane) => !pane.dead) : undefined;
    const surplus = sidebars.filter((pane) => pane !== sidebar);
    if (surplus.length > 0) return Promise.all(surplus.map((pane) => session.closePane(pane.id)));

    const { argv, width } = this.sidebarFor(tab.width);
    if (!sidebar) return this.mayDock(tab) ? session.dockSidebar(tab.id, argv, width) : undefined;
    // A closing neighbour hands its columns to the sidebar, and a resize scales it with the rest.
    const shape = { tabWidth: tab.width, panes: tab.panes.length, width };
    const before = this.sizedFor.get(tab.id);
    if (tab.zoomed || Bun.deepEquals(before, shape)) return undefined;
    this.sizedFor.set(tab.id, shape);
    // It also inherits the focus, and would swallow what the user types next.
    const inheritedFocus = sidebar.active && before !== undefined && shape.panes < before.panes;
    if (sidebar.width === width && !inheritedFocus) return undefined;
    return Promise.all([session.setWidth(sidebar.id, width), inheritedFocus && session.leaveSidebar(tab)]);
  }

  private mayDock(tab: Tab): boolean {
    const wait = (this.dockedAt.get(tab.id) ?? 0) + REDOCK_MS - Date.now();
    if (wait <= 0) {
      this.dockedAt.set(tab.id, Date.now());
      return true;
    }
    clearTimeout(this.later);
    this.later = setTimeout(() => this.review(), wait);
    return false;
  }
}
