import type { Group } from "../command.ts";

export const command: Group = { summary: "Sweep stale state", verbs: {} };
