import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Show, grant or revoke trust in this project",
  details:
    "A project's .rimz/config.toml does nothing until you grant it, and again after any change to its fields or " +
    "prompt files. The agents' own trust in the folder is shown and granted here too.",
  defaultVerb: "status",
  verbs: {
    status: () => import("./status.ts"),
    grant: () => import("./grant.ts"),
    revoke: () => import("./revoke.ts"),
  },
};
