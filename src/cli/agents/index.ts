import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Launch, list and manage the room's agents",
  details: "`rimz agents SPEC` is short for `rimz agents launch SPEC`: see `rimz agents launch --help`.",
  examples: ["rimz agents claude", "rimz agents list"],
  defaultVerb: "launch",
  verbs: {
    launch: () => import("./launch.ts"),
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    wait: () => import("./wait.ts"),
    focus: () => import("./focus.ts"),
    compact: () => import("./compact.ts"),
    stop: () => import("./stop.ts"),
    resume: () => import("./resume.ts"),
    restart: () => import("./restart.ts"),
    explain: () => import("./explain.ts"),
    profiles: () => import("./profiles.ts"),
    validate: () => import("./validate.ts"),
  },
};
