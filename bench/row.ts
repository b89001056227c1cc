import type { TestRoom } from "../test/rig/room.ts";

/** One line of the table. */
export interface Figure {
  what: string;
  unit: "ms" | "% of a core" | "MB";
  ours: number;
  baseline?: { name: string; value: number };
  /** The most that `ours` may be: times the baseline, or in its own unit. Without it the line is for information. */
  target?: { times: number } | { limit: number };
}

/** Measures in a room that is not open yet, and throws if the work was not really done. `quick` is for debugging. */
export type Row = (room: TestRoom, quick: boolean) => Promise<{ figures: Figure[]; note: string }>;
