import type { Env } from "../os/paths.ts";

export const MODES = ["plan", "ask", "auto", "yolo"] as const;
export type Mode = (typeof MODES)[number];

/** Instructions travel as one argument, which Linux limits to 128 KiB. */
export const MAX_INSTRUCTION_BYTES = 120_000;

/** Where an agent starts, and the user's own arguments for it. */
export interface LaunchPlace {
  cwd: string;
  env: Env;
  args: readonly string[];
}

/** What makes an agent a caller of `rimz`. */
export interface Briefing {
  /** To be added to its instructions. */
  text: string;
  mode: Mode | undefined;
  /** What its shell tool must have in its environment, whatever the agent strips from it. */
  variables: Record<string, string>;
  /** The directory that holds `rimz`. */
  bin: string;
  /** The one directory to open in its sandbox. */
  mailbox: string | undefined;
  /** Whether it may start subagents by its own means. */
  delegates: boolean;
}

/** How a launch is spelt on an agent's command line. */
export interface LaunchFlags {
  modes: Partial<Record<Mode, readonly string[]>>;
  /** Further arguments that keep an agent to a mode whose own flags do not. */
  holding?: Partial<Record<Mode, readonly string[]>>;
  /**
   * How it starts for a sandboxed caller, whose checkout may hold settings of that caller's making. A kind without
   * this is refused. `staysPut` is for one whose files are safe from the caller only in the caller's own directory.
   */
  withoutProject?: { args: readonly string[]; staysPut?: boolean };
  /** The mode that a command line puts it in, if it says. */
  modeIn(args: readonly string[]): Mode | undefined;
  /** Names an argument that gives it rights beyond its mode. */
  grantIn?(args: readonly string[]): string | undefined;
  model(model: string): string[];
  effort(effort: string): string[];
  /** The user's own `args`, with flags that make this one launch report whatever they have installed. */
  reporting(place: LaunchPlace): string[];
  /** The user's own `args`, with the briefing added to whatever they have configured. */
  briefed?(place: LaunchPlace, briefing: Briefing): string[];
  /** Whether the agent runs its commands in a sandbox of its own, which hides the room's socket. */
  needsMailbox?: boolean;
}
