import type { Parts as RunParts } from "../runs/parts.ts";
import type { Signals } from "../signals/signals.ts";
import type { BoardEdits } from "./board-edits.ts";
import type { Boards } from "./boards.ts";
import type { Cohorts } from "./cohorts.ts";
import type { Errands } from "./errands.ts";

/** The features that teams are built on. */
export interface Below extends RunsBelow {
  /** Stops these agents as `rimz agents stop` does. `choose` is called in the transaction. */
  stopAgents(call: Call, choose: () => Agent[]): Promise<Stopped>;
  signals: Signals;
}

/** What the calls of this folder work with. */
export interface Parts extends Below {
  boards: Boards;
  cohorts: Cohorts;
  errands: Errands;
  edits: BoardEdits;
}
