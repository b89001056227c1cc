import type { Group } from "../command.ts";

export const command: Group = { summary: "Answer an ask", verbs: {} };
