import type { Group } from "../command.ts";

export const command: Group = { summary: "Move live rooms to this build", verbs: {} };
