import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Read and change your settings",
  details: "Settings are TOML files that you can also edit yourself. RimZ needs none of them to run.",
  verbs: {
    path: () => import("./path.ts"),
    get: () => import("./get.ts"),
    set: () => import("./set.ts"),
    init: () => import("./init.ts"),
  },
};
