import type { Group } from "../command.ts";

export const command: Group = { summary: "Launch and manage the calling agent's children", verbs: {} };
