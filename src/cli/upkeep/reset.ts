import type { Group } from "../command.ts";

export const command: Group = { summary: "Tear a room down and rebuild it", verbs: {} };
