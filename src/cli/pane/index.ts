import type { Group } from "../command.ts";

export const command: Group = { summary: "List, read and type into panes", verbs: {} };
