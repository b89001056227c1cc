import type { Group } from "../command.ts";

export const command: Group = {
  summary: "List and show what agents are asking",
  details: "An ask is a permission prompt, a plan that awaits approval, or a question. `rimz answer` settles one.",
  examples: ["rimz asks", "rimz asks show @coder"],
  defaultVerb: "list",
  verbs: {
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
  },
};
