import type { Group } from "../command.ts";

export const command: Group = {
  summary: "See which room a directory belongs to, and look after its store",
  verbs: {
    resolve: () => import("./resolve.ts"),
    migrate: () => import("./migrate.ts"),
    "rotate-events": () => import("./rotate-events.ts"),
    "daily-sweep": () => import("./daily-sweep.ts"),
  },
};
