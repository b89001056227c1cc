import type { Group } from "../command.ts";

export const command: Group = { summary: "Show, grant or revoke trust in this project", verbs: {} };
