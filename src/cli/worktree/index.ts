import type { Group } from "../command.ts";

export const command: Group = { summary: "Make, list and remove worktrees", verbs: {} };
