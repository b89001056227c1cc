import { parseKey } from "@earendil-works/pi-tui/dist/keys.js";

export type Action =
  | { type: "move"; by: number }
  | { type: "visit"; by: 1 | -1 }
  | { type: "scroll"; by: number }
  | { type: "click"; line: number }
  | { type: "open" | "leave" | "help" | "repaint" | "unbound" };

const KEYS: Record<string, Action> = {
  j: { type: "move", by: 1 },
  down: { type: "move", by: 1 },
  k: { type: "move", by: -1 },
  up: { type: "move", by: -1 },
  enter: { type: "open" },
  l: { type: "open" },
  n: { type: "visit", by: 1 },
  N: { type: "visit", by: -1 },
  q: { type: "leave" },
  escape: { type: "leave" },
  "?": { type: "help" },
  "ctrl+l": { type: "repaint" },
};

const WHEEL_LINES = 3;
const BUTTON = { left: 0, wheelUp: 64, wheelDown: 65 };

/** What one key or mouse report asks for. A button's release asks for nothing. */
export function readAction(sequence: string): Action | undefined {
  const mouse = sequence.startsWith("\x1b[<") ? /^(\d+);\d+;(\d+)M$/.exec(sequence.slice(3)) : undefined;
  if (mouse === undefined) return KEYS[parseKey(sequence) ?? ""] ?? { type: "unbound" };
  const button = Number(mouse?.[1]);
  if (button === BUTTON.left) return { type: "click", line: Number(mouse?.[2]) - 1 };
  if (button === BUTTON.wheelUp || button === BUTTON.wheelDown)
    return { type: "scroll", by: button === BUTTON.wheelUp ? -WHEEL_LINES : WHEEL_LINES };
  return undefined;
}
