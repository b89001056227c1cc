import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Print the sidebar, move into it, or repair it",
  verbs: {
    frame: () => import("./frame.ts"),
    snapshot: () => import("./snapshot.ts"),
    focus: () => import("./focus.ts"),
    repair: () => import("./repair.ts"),
  },
};
