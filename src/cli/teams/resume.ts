import { background, engineFlags, overridesFrom, splitTarget } from "../agents/launch-flags.ts";
import { continueSessions } from "../agents/start.ts";
import { defineCommand, maybeValued, optional, required } from "../command.ts";
import { requireTeam } from "./launch.ts";

export const command = defineCommand({
  summary: "Reopen a team's newest closed cohort, each member with its conversation",
  details:
    "In a worktree it looks only there, and in the project's root everywhere. " +
    "A model, an effort or a mode that you give is kept for later resumes too.",
  args: { team: required("The team, or TEAM#LANE"), prompt: optional("A message for its leader") },
  flags: {
    worktree: maybeValued("NAME", "separate", "Look in this worktree. With no NAME, the current one", { short: "w" }),
    ...engineFlags,
    bg: background,
  },
  dashedText: true,
  examples: ["rimz teams resume forge", 'rimz teams resume forge#rate-limits "the limit is per key"'],
  async run({ team, prompt, bg, ...flags }, context) {
    const { spec, worktree } = splitTarget(team, flags);
    requireTeam(spec, context, true);
    const request = { ...overridesFrom(flags), spec, prompt, args: [], background: bg, interactive: false };
    await continueSessions(request, worktree, context);
  },
});
