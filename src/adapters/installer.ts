import type { Env } from "../os/paths.ts";

/** Edits an agent's own settings file, so that sessions typed by hand report too. Pure: text in, text out. */
export interface HookInstaller {
  file(env: Env): string;
  /** How many hooks `install` adds. */
  count: number;
  /** `current` is undefined where the file does not exist. Throws a `SettingsError` on a file that it cannot read. */
  install(current: string | undefined): string;
  uninstall(current: string): string;
  /** Whether the text holds any hook of ours, of whatever build. Never throws. */
  isPresent(current: string): boolean;
  /** What the user must still do in the agent itself. */
  nextStep?: string;
}

export class SettingsError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}
