import type { Call } from "../rpc/method.ts";
import type { Below as RunsBelow } from "../runs/parts.ts";
import type { Runs } from "../runs/runs.ts";
import type { Stopped } from "../runs/stop-methods.ts";
import type { Signals } from "../signals/signals.ts";
import type { BoardEdits } from "./board-edits.ts";
import type { Boards } from "./boards.ts";
import type { Cohorts } from "./cohorts.ts";
import type { Errands } from "./errands.ts";

/** The features that teams are built on. */
export interface Below extends RunsBelow {
  /** What `rimz agents stop` does. */
  stop(target: { ref: string; all: boolean }, call: Call): Stopped | Promise<Stopped>;
  runs: Runs;
  signals: Signals;
}

/** What the calls of this folder work with. */
export interface Parts extends Below {
  boards: Boards;
  cohorts: Cohorts;
  errands: Errands;
  edits: BoardEdits;
}
