import {
  type FormerTab,
  type Key,
  type Layout,
  type Pane,
  type PaneSpec,
  type Screen,
  type ServerAddress,
  type Session,
  SIDEBAR_MARK,
  type Tab,
  type TabName,
  Unreachable,
} from "../multiplexer.ts";
import { TmuxError } from "./control.ts";
import { findRoom, type Link, openLink } from "./link.ts";
import { IS_SIDEBAR, PANE_FORMAT, parseLayout } from "./listing.ts";
import { runCommands } from "./program.ts";
import { reopenTab } from "./reopen.ts";
import { assertServerSetup, releaseCommands } from "./server-setup.ts";
import { literal, variableFlags } from "./syntax.ts";
import { pasteInto, pressKeys, readScreen } from "./typing.ts";

const PRINT_PANE = ["-P", "-F", "#{pane_id}"];
const SERVER_NEWS = ["%sessions-changed", "%session-renamed", "%client-session-changed", "%client-detached", "%exit"];

/** A server that is exiting turns clients away for a moment, just as one that cannot be reached does. */
const EXIT_MS = 50;

export class TmuxSession implements Session {
  wasClosed = false;
  private link: Link | undefined;
  /** Each tab's name as last seen or set, to tell the user's renames from the echo of ours. */
  private names = new Map<string, string>();
  private closing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: ServerAddress,
    private readonly owner: string,
    private readonly changed: () => void,
  ) {}

  async look(): Promise<Layout | undefined> {
    for (let attempt = 1; ; attempt++) {
      try {
        // The user may close the helper or detach its client while the room lives on.
        if (!this.link?.client.isOpen) await this.connect();
        return this.link && (await this.list(this.link));
      } catch (error) {
        if (!(error instanceof TmuxError || error instanceof Unreachable) || attempt === 3) throw error;
        this.disconnect();
        if (error instanceof Unreachable) await Bun.sleep(EXIT_MS);
      }
    }
  }

  assertSetup(focusKey: string | undefined): Promise<boolean> {
    return assertServerSetup(this.linked.client, focusKey);
  }

  async setVariables(variables: Record<string, string>): Promise<void> {
    const set = ([name, value]: [string, string]) =>
      this.send("set-environment", "-t", this.linked.session, name, value);
    await Promise.all(Object.entries(variables).map(set));
  }

  async openTab(name: string, columns: PaneSpec[][], sidebar: { argv: string[]; width: number }): Promise<string[]> {
    const [[first] = []] = columns;
    if (!first) return [];
    const open = ["new-window", "-d", "-t", `${this.linked.session}:`, "-n", literal(name)];
    const top = await this.spawn(open, first);
    try {
      await this.dockSidebar(top, sidebar.argv, sidebar.width);
      return await this.tile(top, columns);
    } catch (error) {
      await this.send("kill-window", "-t", top).catch(() => {});
      throw error;
    }
  }

  async reopenTab(tab: FormerTab): Promise<(string | undefined)[]> {
    const hands = { send: this.send.bind(this), spawn: this.spawn.bind(this) };
    const panes = await reopenTab(hands, this.linked.session, tab);
    const sidebar = panes[tab.cells.findIndex((cell) => cell?.argv?.includes(SIDEBAR_MARK))];
    if (sidebar) await this.setUpSidebar(sidebar);
    return panes;
  }

  private async tile(first: string, columns: PaneSpec[][]): Promise<string[]> {
    const tops = [first];
    // Each split leaves the last pane an equal share of what remains.
    const share = (left: number): string => `${Math.round((100 * left) / (left + 1))}%`;
    const divide = async (panes: string[], direction: string, specs: PaneSpec[]): Promise<void> => {
      for (const [index, spec] of specs.entries()) {
        const split = [
          "split-window",
          "-d",
          direction,
          "-l",
          share(specs.length - index),
          "-t",
          panes.at(-1) as string,
        ];
        panes.push(await this.spawn(split, spec));
      }
    };
    await divide(
      tops,
      "-h",
      columns.slice(1).flatMap((column) => column.slice(0, 1)),
    );
    const panes: string[] = [];
    for (const [index, top] of tops.entries()) {
      panes.push(top);
      await divide(panes, "-v", columns[index]?.slice(1) ?? []);
    }
    return panes;
  }

  split(pane: Pane, spec: PaneSpec, side?: "right" | "below"): Promise<string> {
    // A cell is about twice as tall as it is wide.
    const sideways = side ? side === "right" : pane.width > 2.5 * pane.height;
    return this.spawn(["split-window", "-d", sideways ? "-h" : "-v", "-t", pane.id], spec);
  }

  async replace(pane: string, spec: PaneSpec): Promise<string> {
    const opened = await this.spawn(["new-window", "-d", "-t", `${this.linked.session}:`], spec);
    // If the old pane has closed meanwhile, the new one keeps the tab that it was made in.
    await this.send("swap-pane", "-dZ", "-s", opened, "-t", pane).catch(() => {});
    await this.closePane(pane).catch(() => {});
    return opened;
  }

  async dockSidebar(target: string, argv: string[], width: number): Promise<void> {
    await this.setUpSidebar(await this.spawn(["split-window", "-dhbf", "-l", String(width), "-t", target], { argv }));
  }

  private async setUpSidebar(pane: string): Promise<void> {
    // Keys that the user sends to all of a tab's panes are not meant for this one.
    await this.send("set-option", "-p", "-t", pane, "synchronize-panes", "off");
    const [format = ""] = await this.send("show-options", "-gwv", "automatic-rename-format");
    // Otherwise the tab would be named after the sidebar's `cat` whenever that has the focus.
    await this.send(
      "set-option",
      "-w",
      "-t",
      pane,
      "automatic-rename-format",
      `#{?${IS_SIDEBAR},#{window_name},${format}}`,
    );
  }

  async setWidth(pane: string, width: number): Promise<void> {
    await this.send("resize-pane", "-t", pane, "-x", String(width));
  }

  async nameTab(tab: Tab, name: TabName | undefined): Promise<void> {
    if (name) this.names.set(tab.id, name.text);
    await Promise.all([
      this.linked.given.set(tab.id, name),
      name
        ? this.send("rename-window", "-t", tab.id, "--", literal(name.text))
        : this.send("set-option", "-wu", "-t", tab.id, "automatic-rename"),
    ]);
  }

  async focus(pane: string): Promise<void> {
    const target = `${this.linked.session}:.${pane}`;
    await Promise.all([this.send("select-window", "-t", target), this.select(pane)]);
  }

  async select(pane: string): Promise<void> {
    await this.send("select-pane", "-t", pane);
  }

  async leaveSidebar(tab: Tab): Promise<void> {
    // Asked afresh, since the click that brings us here may be newer than the listing.
    const [inSidebar] = await this.send("display-message", "-p", "-t", tab.id, IS_SIDEBAR);
    if (inSidebar !== "1") return;
    await this.send("last-pane", "-t", tab.id).catch(() => this.send("select-pane", "-t", `${tab.id}.+`));
  }

  /** One at a time: tmux 3.3 crashes, with all its sessions, when one burst of commands closes a session's last tabs. */
  async closePane(pane: string): Promise<void> {
    const closed = this.closing.then(() => this.send("kill-pane", "-t", pane));
    this.closing = closed.catch(() => {});
    await closed;
  }

  async capture(pane: string, { ansi, history = 0 }: { ansi: boolean; history?: number }): Promise<string> {
    const lines = await this.send("capture-pane", ansi ? "-pe" : "-p", "-S", String(-history), "-t", pane);
    return lines.join("\n").trimEnd();
  }

  async screen(pane: string): Promise<Screen> {
    return readScreen(this.linked.client, pane);
  }

  async paste(pane: string, pieces: readonly string[]): Promise<void> {
    await pasteInto(this.linked.client, pane, pieces, true);
  }

  async type(pane: string, text: string): Promise<void> {
    await pasteInto(this.linked.client, pane, [text], false);
  }

  async press(pane: string, keys: readonly Key[]): Promise<void> {
    await pressKeys(this.linked.client, pane, keys);
  }

  disconnect(): void {
    this.link?.client.close();
    this.link = undefined;
  }

  async release(): Promise<void> {
    this.disconnect();
    const { bell } = this.wasClosed ? await findRoom(this.server, this.owner) : {};
    if (!bell) return;
    const bindings = await runCommands(this.server, ["list-keys", "-T", "root"]);
    await runCommands(this.server, ...releaseCommands(bell, bindings.stdout));
  }

  private async connect(): Promise<void> {
    this.link = undefined;
    const { session, bell } = await findRoom(this.server, this.owner);
    this.wasClosed = !session && bell !== undefined;
    if (session) this.link = await openLink(this.server, this.owner, { session, bell }, (line) => this.hear(line));
  }

  private async list({ client, session, given }: Link): Promise<Layout> {
    const [panes, clients, [name = ""]] = await Promise.all([
      client.send("list-panes", "-s", "-t", session, "-F", PANE_FORMAT),
      client.send("list-clients", "-t", session, "-F", "#{client_flags}"),
      client.send("display-message", "-p", "-t", session, "#{session_name}"),
    ]);
    const layout = parseLayout(name, panes, clients, given.byTab);
    this.names = new Map(layout.tabs.map((tab) => [tab.id, tab.name]));
    for (const tab of given.byTab.keys()) if (!this.names.has(tab)) await given.set(tab, undefined);
    return layout;
  }

  private hear(line: string): void {
    const [event = "", window = "", ...name] = line.split(" ");
    const rung = (event === "%window-renamed" || event.endsWith("window-close")) && window === this.link?.bell;
    const renamed =
      event === "%unlinked-window-renamed" && this.names.has(window) && this.names.get(window) !== name.join(" ");
    // The hook for a killed window can run in another session, where it rings nobody.
    const closed = event.endsWith("window-close") && this.names.has(window);
    if (rung || renamed || closed || SERVER_NEWS.includes(event)) this.changed();
  }

  private async spawn(command: string[], { cwd, argv = [], variables = {} }: Partial<PaneSpec>): Promise<string> {
    const [pane = ""] = await this.send(
      ...command,
      "-c",
      cwd === undefined ? "#{session_path}" : literal(cwd),
      ...variableFlags(variables),
      ...PRINT_PANE,
      "--",
      ...argv,
    );
    return pane;
  }

  private async send(...words: string[]): Promise<string[]> {
    return this.linked.client.send(...words);
  }

  private get linked(): Link {
    if (!this.link) throw new TmuxError("the room's session is gone");
    return this.link;
  }
}
