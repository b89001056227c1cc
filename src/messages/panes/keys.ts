import type { Key } from "../../mux/multiplexer.ts";

/** The keys that `rimz pane send` can press. */
export const KEYS = [
  "enter",
  "escape",
  "tab",
  "shift-tab",
  "backspace",
  "up",
  "down",
  "left",
  "right",
  "ctrl-c",
  "ctrl-d",
  "ctrl-u",
] as const satisfies readonly Key[];

export const MAX_KEYS = 100;
