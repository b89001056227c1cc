import { existsSync } from "node:fs";
import type { Pane, Tab } from "../../mux/multiplexer.ts";
import { makeDirectory } from "../../os/files.ts";
import type { Room } from "../../room/room.ts";
import type { Settings } from "../../room/settings.ts";
import { sidebarWidth } from "../view/width.ts";
import { fifoPath, holderArgv } from "./holder.ts";

/** A sidebar that ends as soon as it is docked must not be docked again without a pause. */
const REDOCK_MS = 1000;

type Mend = "recovered" | "closed" | "restored";

/** Keeps one sidebar of the right width in every tab, and closes a tab that has nothing else left. */
export class Docking {
  /** For each tab, the shape that its sidebar was last sized for. In between, a border stays where the user drags it. */
  private readonly sizedFor = new Map<string, { tabWidth: number; panes: number; width: number }>();
  private readonly dockedAt = new Map<string, number>();
  /** For each tab, when each kind of mend was last made. */
  private readonly mended = new Map<string, Partial<Record<Mend, number>>>();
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

  /**
   * Also undoes what is otherwise left as the user made it: a dragged border, and a sidebar that was moved.
   * Counts the tabs mended after `since`, because a server that was started for this call has mended some already.
   */
  async repairAll(since: number): Promise<Record<Mend | "failed", number>> {
    makeDirectory(this.directory);
    await this.room.look();
    await this.settled();
    await this.room.inTurn(() => Promise.allSettled(this.tabs.map((tab) => this.replaceUnfit(tab))));
    this.sizedFor.clear();
    this.dockedAt.clear();
    await this.room.look();
    await this.settled();
    const isSound = (tab: Tab): boolean => tab.panes.some((pane) => pane.sidebar && isDocked(pane, tab));
    const sound = this.tabs.filter(isSound);
    const count = (mend: Mend): number => sound.filter(({ id }) => (this.mended.get(id)?.[mend] ?? 0) >= since).length;
    const failed = this.tabs.length - sound.length;
    return { recovered: count("recovered"), closed: count("closed"), restored: count("restored"), failed };
  }

  private get tabs(): Tab[] {
    return this.room.layout?.tabs ?? [];
  }

  /** The new one is docked first, so that a tab in which that fails keeps the one that it has. */
  private async replaceUnfit(tab: Tab): Promise<void> {
    const sidebar = tab.panes.find((pane) => pane.sidebar);
    if (!sidebar) return;
    const isDeaf = !existsSync(fifoPath(this.directory, sidebar.pid)) && !this.isFresh(tab);
    if (!isDeaf && isDocked(sidebar, tab)) return;
    const { argv, width } = this.sidebarFor(tab.width);
    await this.room.session.dockSidebar(tab.id, argv, width);
    await this.room.session.closePane(sidebar.id);
    this.note(tab, isDeaf ? "closed" : "restored");
  }

  private isFresh(tab: Tab): boolean {
    return performance.now() - (this.dockedAt.get(tab.id) ?? -Infinity) < REDOCK_MS;
  }

  private note(tab: Tab, mend: Mend): void {
    this.mended.set(tab.id, { ...this.mended.get(tab.id), [mend]: Date.now() });
  }

  review(): void {
    if (this.work) return;
    const { tabs } = this;
    for (const known of [this.sizedFor, this.dockedAt, this.mended]) {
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
    const surplus = sidebars.find((pane) => pane !== sidebar);
    if (surplus) {
      this.note(tab, "closed");
      return session.closePane(surplus.id);
    }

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
    this.note(tab, "restored");
    return Promise.all([session.setWidth(sidebar.id, width), inheritedFocus && session.leaveSidebar(tab)]);
  }

  private mayDock(tab: Tab): boolean {
    const wait = (this.dockedAt.get(tab.id) ?? -Infinity) + REDOCK_MS - performance.now();
    if (wait <= 0) {
      this.dockedAt.set(tab.id, performance.now());
      this.note(tab, "recovered");
      return true;
    }
    clearTimeout(this.later);
    this.later = setTimeout(() => this.review(), wait);
    return false;
  }
}

/** First in its tab, and of its full height. A listing has no tab's height, but the panes and their borders fill it. */
function isDocked(sidebar: Pane, { panes, width, zoomed }: Tab): boolean {
  const height = panes.reduce((area, pane) => area + (pane.width + 1) * (pane.height + 1), 0) / (width + 1) - 1;
  // A title line on the pane's border takes a row.
  return zoomed || (panes[0] === sidebar && sidebar.height >= height - 1);
}
