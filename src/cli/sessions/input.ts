import { parseKey } from "@earendil-works/pi-tui/dist/keys.js";
import { readAction } from "../../sidebar/view/keys.ts";

const KEYS = [
  "enter",
  "escape",
  "backspace",
  "tab",
  "left",
  "right",
  "pageUp",
  "pageDown",
  "ctrl+c",
  "ctrl+u",
] as const;

export type Input =
  | { type: "key"; key: (typeof KEYS)[number] }
  | { type: "text" | "paste"; text: string }
  | { type: "move"; by: number }
  | { type: "click"; line: number };

/** What one key or mouse report is. */
export function readInput(sequence: string): Input | undefined {
  if (!/\p{Cc}/u.test(sequence)) return { type: "text", text: sequence };
  const key = KEYS.find((name) => name === parseKey(sequence));
  if (key) return { type: "key", key };
  const action = readAction(sequence);
  if (action?.type === "move" || action?.type === "scroll") return { type: "move", by: Math.sign(action.by) };
  return action?.type === "click" ? action : undefined;
}
