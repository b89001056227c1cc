import type { Env } from "../os/paths.ts";

export const MODES = ["plan", "ask", "auto", "yolo"] as const;
export type Mode = (typeof MODES)[number];

/** How a launch is spelt on an agent's command line. */
export interface LaunchFlags {
  modes: Partial<Record<Mode, readonly string[]>>;
  model(model: string): string[];
  effort(effort: string): string[];
  /** The user's own `args`, with flags that make this one launch report whatever they have installed. */
  reporting(place: { cwd: string; env: Env; args: readonly string[] }): string[];
}
