import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Make, list, remove and restore worktrees",
  details: "RimZ touches only the worktrees that it made. These commands need a Git repository, but no open room.",
  examples: ["rimz worktree new billing", "rimz worktree list", "rimz worktree sweep --dry-run"],
  verbs: {
    new: () => import("./new.ts"),
    list: () => import("./list.ts"),
    remove: () => import("./remove.ts"),
    sweep: () => import("./sweep.ts"),
    restore: () => import("./restore.ts"),
    "clean-up": () => import("./clean-up.ts"),
  },
};
