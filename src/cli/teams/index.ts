import type { Group } from "../command.ts";

export const command: Group = { summary: "Launch, inspect and drive teams", verbs: {} };
