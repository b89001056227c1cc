import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Print the sidebar, or move into it",
  verbs: {
    frame: () => import("./frame.ts"),
    snapshot: () => import("./snapshot.ts"),
    focus: () => import("./focus.ts"),
  },
};
