import type { Group } from "../command.ts";

export const command: Group = { summary: "Print what was said in the room", verbs: {} };
