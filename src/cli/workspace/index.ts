import type { Group } from "../command.ts";

export const command: Group = {
  summary: "See which room a directory belongs to",
  verbs: { resolve: () => import("./resolve.ts") },
};
