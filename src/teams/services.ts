import { BoardEdits } from "./board-edits.ts";
import { boardMethods } from "./board-methods.ts";
import { Boards } from "./boards.ts";
import { Cohorts } from "./cohorts.ts";
import { driveMethods } from "./drive-methods.ts";
import { Errands } from "./errands.ts";
import { announceFlip } from "./notices.ts";
import type { Below, Parts } from "./parts.ts";
import { seat } from "./seating.ts";

/** Joins cohorts to the launches that seat them, the boards that they work from and the queue that wakes them. */
export function teamServices(below: Below) {
  const { store, fleet, settings } = below;
  const boards = new Boards(settings);
  const cohorts = new Cohorts(store, fleet, boards, below.runs);
  const edits = new BoardEdits(store, boards);
  const errands = new Errands({ ...below, boards, cohorts });
  const parts: Parts = { ...below, boards, cohorts, edits, errands };
  below.launcher.launched.on((launched) => seat(parts, launched));
  edits.flipped.on((flip) => {
    announceFlip(parts, flip);
    errands.flipped(flip);
  });

  return {
    boards,
    cohorts,
    flipped: edits.flipped,
    methods: { ...boardMethods(parts), ...driveMethods(parts) },
    start(): void {
      edits.start();
      cohorts.start();
    },
  };
}
