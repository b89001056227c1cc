import type { Env } from "../os/paths.ts";
import type { Composer } from "./composer.ts";
import type { Dialogs } from "./dialog.ts";
import type { Fact, Level } from "./events.ts";
import type { HookInstaller } from "./installer.ts";
import type { LaunchFlags } from "./launch.ts";
import type { Shaping } from "./shaping.ts";

/** One hook payload, understood. */
export interface Report {
  session: string;
  transcript?: string | undefined;
  /** Shows that this session is the current one, even if the agent had left it before. */
  opens?: boolean;
  facts: Fact[];
}

export interface StatusReading {
  /** Undefined for a status that we do not know. */
  level: Level | undefined;
  reason?: string | undefined;
  at: number;
  /** For an agent whose hooks do not report it. */
  conversation?: { session: string; transcript: string } | undefined;
  /** The job that this process has handed its conversation to. From then on it only shows that job, or another. */
  movedTo?: string | undefined;
  /** Set for a process that runs such a job. `label` is what an input box that leads to it is marked with. */
  job?: { id: string; pid: number; label: string } | undefined;
}

export interface TitleReading {
  level: Level | undefined;
  /** As much of the session's id as the title shows. */
  session: string | undefined;
}

/** All that differs between agents. Nothing outside this folder branches on an agent's name. */
export interface Adapter {
  kind: string;
  name: string;
  /** One of the terminal's 256 colours. */
  color: number;
  /** The program on `PATH`, and any words that must follow it. */
  command: readonly [string, ...string[]];
  /** How to get the program. Absent for an agent that ships with RimZ. */
  installHint?: string;
  /** Whether these words after the program's name open a session, unlike `login` or `--version`. */
  isSession(args: readonly string[]): boolean;
  /** Whether a descendant serves other sessions too, and so must outlive this one. */
  isSharedProcess?(argv: readonly string[]): boolean;

  /** Variables by which a session marks its own commands. A launch from one of those must not inherit them. */
  sessionVariables?: RegExp;
  /** The one that holds its id, where its commands need not descend from its own process. */
  sessionIdVariable?: string;
  /** What a user types to get a conversation back. */
  resumeCommand?(session: string): string[];

  /** The files and folders by which a project makes it run programs, at any depth of a checkout. */
  projectSettings?: readonly string[];

  launch: LaunchFlags;
  shaping: Shaping;

  hooks?: HookInstaller;
  /** What to do when the hooks are installed and yet a turn reports nothing. */
  silentHooksTip?: string;
  /** Throws on a payload of the wrong shape; gives undefined for an event that it does not know. */
  readReport(payload: unknown): Report | undefined;

  composer: Composer;
  /** Absent where asks can be answered only in the pane. */
  dialogs?: Dialogs;

  statusFile?: {
    directory(env: Env): string;
    name(pid: number): string;
    read(content: unknown, directory: string): StatusReading | undefined;
  };
  readTitle?(title: string): TitleReading;
  transcript?: {
    /** Only rows that hold one of these are parsed. */
    markers: readonly string[];
    read(row: unknown): { at: number; facts: Fact[] } | undefined;
  };
}
