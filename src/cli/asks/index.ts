import type { Group } from "../command.ts";

export const command: Group = { summary: "List and show what agents are asking", verbs: {} };
