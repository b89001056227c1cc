import type { Group } from "../command.ts";

export const command: Group = { summary: "Browse the rooms", verbs: {} };
