import type { Group } from "../command.ts";

export const command: Group = {
  summary: "List, read and type into the room's panes",
  examples: ["rimz pane list", "rimz pane capture @coder --lines 200"],
  verbs: {
    list: () => import("./list.ts"),
    capture: () => import("./capture.ts"),
    send: () => import("./send.ts"),
    focus: () => import("./focus.ts"),
  },
};
