import type { Env } from "../os/paths.ts";

/** Puts our hooks in an agent's own settings file, so that sessions typed by hand report too. */
export interface HookInstaller {
  file(env: Env): string;
  /** How many hooks an install adds. */
  count: number;
  /** Whether the text holds any hook of ours, of whatever build. Never throws. */
  isPresent(current: string): boolean;
  /** Loaded on demand, because the server never edits. */
  editor(): Promise<SettingsEditor>;
  /** What the user must still do in the agent itself. */
  nextStep?: string;
  /** Whether that is still to be done. */
  awaitsUser?(env: Env): boolean;
}

/**
 * Pure: text in, text out, and a `SettingsError` for text that it cannot edit. A missing file is the empty text.
 * `names` are the paths by which the agent may know the file.
 */
export interface SettingsEditor {
  install(current: string, names: readonly string[]): string;
  uninstall(current: string, names: readonly string[]): string;
}

export class SettingsError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}
