import type { Group } from "../command.ts";

export const command: Group = { summary: "Upgrade RimZ", verbs: {} };
