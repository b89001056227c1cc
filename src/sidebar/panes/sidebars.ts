import type { Change } from "../../cards/cards.ts";
import type { Tab } from "../../mux/multiplexer.ts";
import { listDirectory, makeDirectory, removeFile } from "../../os/files.ts";
import { pidExists } from "../../os/process.ts";
import type { Room } from "../../room/room.ts";
import type { Settings } from "../../room/settings.ts";
import type { Styling } from "../../term/style.ts";
import type { RoomView } from "../room-view.ts";
import type { Model } from "../view/model.ts";
import { fifoPath } from "./holder.ts";
import { Screen } from "./screen.ts";
import { type Host, SidebarPane } from "./sidebar-pane.ts";

/** Hidden sidebars are painted one at a time, this far apart: all at once would keep the multiplexer busy. */
const CATCH_UP_MS = 120;
/** After a paint, changes that need nobody are gathered for this long. The first is never held back. */
const GATHER_MS = 50;

/** Paints every sidebar of the room: the visible one at once, the hidden ones in turn. */
export class Sidebars implements Host {
  private readonly panes = new Map<string, SidebarPane>();
  private catchUp: Timer | undefined;
  private animation: Timer | undefined;
  private frames = 0;
  private paintedAt = 0;
  private gathering: Timer | undefined;

  constructor(
    private readonly room: Room,
    private readonly view: RoomView,
    private readonly settings: Settings,
    private readonly directory: string,
  ) {
    makeDirectory(directory);
    for (const pid of listDirectory(directory).map(Number)) if (!pidExists(pid)) removeFile(fifoPath(directory, pid));
    room.looked.on(() => this.adopt());
    view.changed.on((change) => this.refresh(change));
  }

  model(): Model {
    return this.view.model;
  }

  styling(): Styling {
    return this.room.record.display?.color === false ? "attributes" : "color";
  }

  spin(): number | undefined {
    return this.room.layout?.attached ? this.frames : undefined;
  }

  async leave(from: Tab, pane: string | undefined): Promise<void> {
    try {
      // A click has moved the focus into the sidebar, where it would still be when the user comes back to this tab.
      await this.room.session.leaveSidebar(from);
      if (pane !== undefined) await this.room.session.focus(pane);
    } catch {
      // The pane has closed since it was drawn.
    }
  }

  private adopt(): void {
    const { layout, panes } = this.room;
    for (const [id, sidebar] of this.panes) {
      if (panes.get(id)?.pid === sidebar.pane.pid) continue;
      sidebar.close();
      this.panes.delete(id);
    }
    for (const tab of layout?.tabs ?? []) {
      for (const pane of tab.panes.filter(({ sidebar, dead }) => sidebar && !dead)) {
        const known = this.panes.get(pane.id);
        const screen = known ? undefined : Screen.open(pane);
        known?.update(tab, pane);
        if (screen)
          this.panes.set(pane.id, new SidebarPane(this, screen, fifoPath(this.directory, pane.pid), tab, pane));
      }
    }
  }

  private refresh(change: Change): void {
    const wait = change === "urgent" ? 0 : this.paintedAt + GATHER_MS - performance.now();
    if (wait > 0) {
      this.gathering ??= setTimeout(() => this.paint("routine"), wait);
    } else {
      this.paint(this.gathering ? "routine" : change);
    }
  }

  private paint(change: Change): void {
    clearTimeout(this.gathering);
    this.gathering = undefined;
    this.paintedAt = performance.now();
    for (const sidebar of this.panes.values()) {
      if (sidebar.visible) sidebar.paint();
      // Ages alone are not worth waking for: a sidebar is painted anyway when it is shown.
      else if (change !== "aged") sidebar.stale = true;
    }
    this.scheduleCatchUp();
    this.scheduleAnimation();
  }

  private scheduleCatchUp(): void {
    if (this.catchUp || !this.panes.values().some(({ stale }) => stale)) return;
    this.catchUp = setTimeout(() => {
      this.catchUp = undefined;
      const [id, sidebar] = this.panes.entries().find(([, { stale }]) => stale) ?? [];
      if (id === undefined || !sidebar) return;
      sidebar.paint();
      // To the back of the queue.
      this.panes.delete(id);
      this.panes.set(id, sidebar);
      this.scheduleCatchUp();
    }, CATCH_UP_MS);
  }

  private scheduleAnimation(): void {
    const spinning = (): SidebarPane[] => [
      ...this.panes.values().filter(({ visible, animated }) => visible && animated),
    ];
    if (this.animation || !this.room.layout?.attached || spinning().length === 0) return;
    const interval = this.room.record.display?.refreshMs ?? this.settings.config["theme.display.refresh_ms"];
    this.animation = setTimeout(() => {
      this.animation = undefined;
      this.frames++;
      for (const sidebar of spinning()) sidebar.paint();
      this.scheduleAnimation();
    }, interval);
  }
}
