import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Let agents that you start by hand report to the room",
  details: "Agents launched by `rimz agents` need none of this.",
  verbs: {
    install: () => import("./install.ts"),
    uninstall: () => import("./uninstall.ts"),
    feed: () => import("./feed.ts"),
  },
};
