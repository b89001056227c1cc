import type { Group } from "../command.ts";

export const command: Group = { summary: "Check this machine and room", verbs: {} };
