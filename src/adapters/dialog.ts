import type { Key, Screen } from "../mux/multiplexer.ts";
import type { Ask } from "./events.ts";

/** One way to settle a permission or a plan. None of them grants anything beyond the ask. */
export interface Decision {
  label: string;
  description: string;
  grants: boolean;
  /** The prompt that the agent sends itself when this is chosen. */
  prompt?: string;
}

/** The answer to one question. `picks` count from 0. */
export interface Reply {
  picks: number[];
  text?: string | undefined;
}

export type Answer = { decision: Decision } | { replies: Reply[] };

/** The next thing to do at a dialog. After the `last` one the agent has its answer. */
export type Move = ({ press: Key } | { type: string } | { paste: string }) & { last?: boolean };

/** An ask's dialog, as the screen shows it now. */
export interface Dialog {
  /** Which of the ask's questions is in front. */
  page: number;
  /** Changes with each move that the agent takes. */
  state: string;
  /** Undefined if the dialog offers no sure way to that answer from here. */
  move(answer: Answer): Move | undefined;
}

/** How to answer an agent's asks in its pane. */
export interface Dialogs {
  decisions: Record<"permission" | "plan", readonly Decision[]>;
  /** How long a dialog that has just opened ignores keys. */
  deafMs: number;
  /** Undefined unless keys would go to the dialog of this very ask. */
  read(screen: Screen, ask: Ask): Dialog | undefined;
}

export const PERMISSION: readonly Decision[] = [
  { label: "allow", description: "This call only", grants: true },
  { label: "deny", description: "Refuse it", grants: false },
];
export const KEEP_PLANNING: Decision = { label: "deny", description: "Keep planning", grants: false };

/** What is left of a text however a dialog wraps and frames it. */
export function squeezed(text: string): string {
  return text.normalize("NFC").replace(/[^!-~\p{L}\p{N}]/gu, "");
}
