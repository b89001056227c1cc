import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Launch and manage the calling agent's children",
  details:
    "A subagent does one task in a pane of its own, in its parent's checkout. When all have settled, the parent " +
    "gets one message that says where their answers are. `rimz subagents KIND PROMPT` is short for `launch`.",
  examples: ['rimz subagents codex "find the dead flags"', "rimz subagents list"],
  defaultVerb: "launch",
  verbs: {
    launch: () => import("./launch.ts"),
    fanout: () => import("./fanout.ts"),
    wait: () => import("./wait.ts"),
    stop: () => import("./stop.ts"),
    list: () => import("./list.ts"),
    profiles: () => import("./profiles.ts"),
  },
};
