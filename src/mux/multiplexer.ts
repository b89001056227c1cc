import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";

export interface Size {
  width: number;
  height: number;
}

export interface Pane extends Size {
  id: string;
  tab: string;
  pid: number;
  /** Tty paths are reused at once: open it straight from a listing, and never store it. */
  tty: string;
  title: string;
  /** The foreground program's name. It changes when another one starts. */
  command: string;
  cwd: string;
  active: boolean;
  /** Its process has ended, and the user's settings keep it on the screen. */
  dead: boolean;
  sidebar: boolean;
}

export interface Tab {
  id: string;
  name: string;
  /** False once the user or a launch has given it a name. */
  automaticName: boolean;
  /** Its name is one that we put in place of the multiplexer's automatic one. */
  standIn: boolean;
  /** What we last put at the end of its name, to tell that from a name that ends the same way. */
  mark: string;
  width: number;
  active: boolean;
  zoomed: boolean;
  panes: Pane[];
  /** How it is divided, in the multiplexer's own notation, and its panes in that notation's order. */
  shape: { text: string; panes: string[] };
}

/** A tab of an earlier session. `cells` are in the order of its shape; an undefined one leaves its space to others. */
export interface FormerTab {
  name?: string | undefined;
  shape?: string | undefined;
  cells: (PaneSpec | undefined)[];
}

/** The multiplexer runs, and so do the room's agents, but we cannot talk to it. */
export class Unreachable extends UserError {}

export interface TabName {
  /** The whole name, its mark included. */
  text: string;
  mark: string;
  /** It stands in for the multiplexer's own name. */
  automatic: boolean;
}

export interface Layout {
  sessionName: string;
  tabs: Tab[];
  attached: boolean;
  /** A client is attached and its terminal has the focus. */
  watched: boolean;
}

/** Where a multiplexer's server is. Pane ids restart with each one, so `instance` is part of a pane's identity. */
export interface ServerAddress {
  mux: string;
  program: string;
  socket: string;
  pid: number;
  instance: string;
  /** Which start of the machine, and when in it the process started. */
  boot: string;
  start?: string | undefined;
}

export interface PaneSpec {
  cwd: string;
  /** Undefined for the user's shell. */
  argv: string[] | undefined;
  variables?: Record<string, string>;
}

export interface NewSession {
  name: string;
  /** Marks the session as one room's, whatever it is renamed to. */
  owner: string;
  cwd: string;
  size: Size | undefined;
  variables: Record<string, string>;
}

/** What a pane shows, with its colours, and where its program has put the cursor. */
export interface Screen {
  lines: string[];
  cursor: { x: number; y: number; visible: boolean };
  /** The multiplexer has the keyboard, as in copy mode. */
  inMode: boolean;
}

export type Key =
  | "enter"
  | "escape"
  | "tab"
  | "shift-tab"
  | "backspace"
  | "space"
  | "up"
  | "down"
  | "left"
  | "right"
  | `ctrl-${string}`;

/** The live link to one room's session. */
export interface Session {
  /** Undefined once the session is gone. Throws `Unreachable` while there is no telling. */
  look(): Promise<Layout | undefined>;
  /** After such a look: whether the session alone was closed, in a server that lived on. */
  readonly wasClosed: boolean;
  /** Sets again what a user's reloaded configuration may have wiped. `focusKey` is a chord such as `Alt+p`;
   * the result is false if that is not ours to bind. */
  assertSetup(focusKey: string | undefined): Promise<boolean>;
  setVariables(variables: Record<string, string>): Promise<void>;
  /** Opens a tab of columns of rows beside a sidebar, and gives the new panes in the same order. */
  openTab(name: string, columns: PaneSpec[][], sidebar: { argv: string[]; width: number }): Promise<string[]>;
  /** Gives the new panes by cell, and none for a cell that found no room. */
  reopenTab(tab: FormerTab): Promise<(string | undefined)[]>;
  /** With no `side`, the pane's longer one is halved. */
  split(pane: Pane, spec: PaneSpec, side?: "right" | "below"): Promise<string>;
  /** Opens a pane in the very place of another, which closes. */
  replace(pane: string, spec: PaneSpec): Promise<string>;
  dockSidebar(tab: string, argv: string[], width: number): Promise<void>;
  setWidth(pane: string, width: number): Promise<void>;
  /** Undefined hands the naming back to the multiplexer. */
  nameTab(tab: Tab, name: TabName | undefined): Promise<void>;
  focus(pane: string): Promise<void>;
  /** Makes it the active pane of its tab, and leaves the current tab as it is. */
  select(pane: string): Promise<void>;
  /** If a tab's sidebar has the focus, gives it back to the pane that had it before. */
  leaveSidebar(tab: Tab): Promise<void>;
  closePane(pane: string): Promise<void>;
  /** `history` adds that many lines of scrollback. */
  capture(pane: string, options: { ansi: boolean; history?: number | undefined }): Promise<string>;
  screen(pane: string): Promise<Screen>;
  /** These three are for `messages/keyboard.ts` alone. Each piece is a bracketed paste; all arrive, or none. */
  paste(pane: string, pieces: readonly string[]): Promise<void>;
  type(pane: string, text: string): Promise<void>;
  press(pane: string, keys: readonly Key[]): Promise<void>;
  /** After the session has ended: undoes our changes to the server, if no other room needs them. */
  release(): Promise<void>;
  /** Ends the link and leaves the session as it is. */
  disconnect(): void;
}

/** Nothing outside this folder knows which multiplexer it talks to. */
export interface Multiplexer {
  name: string;
  /** The server and pane that a process runs in, if it runs in this multiplexer. */
  locate(env: Env): { socket: string; pane: string | undefined } | undefined;
  /** Throws, with the install command, if the program is missing or too old. */
  check(env: Env): Promise<unknown>;
  createSession(session: NewSession, env: Env): Promise<ServerAddress>;
  /** The sessions of a server, by default the one that `env` would use. */
  listSessions(env: Env, server?: ServerAddress): Promise<{ name: string; owner: string }[]>;
  /** Enters a session: from inside the same server by switching to it. */
  attachArgv(name: string, env: Env, server?: ServerAddress): string[];
  /** `changed` means only "look again". */
  connect(server: ServerAddress, owner: string, changed: () => void): Session;
  /** The variables that describe a pane, which a launch takes from its own pane and not from its caller. */
  paneVariables: readonly string[];
  /** Variables that give a process a server of its own, with its socket in this directory. */
  privateServer(directory: string): Record<string, string>;
  /** Shell commands for such a server. The first prints how many people are attached to each room, or fails without one. */
  privateServerCommands: { countClients: string; kill: string };
}

/** A sidebar pane runs `/bin/sh -c SCRIPT` with this as its next word, which marks it from the moment it exists. */
export const SIDEBAR_MARK = "rimz-sidebar";
