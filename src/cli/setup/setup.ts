import type { Group } from "../command.ts";

export const command: Group = { summary: "Set up this machine", verbs: {} };
