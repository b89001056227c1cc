import { resolve } from "node:path";
import { TIERS } from "../../config/keys.ts";
import type { Overrides } from "../../definitions/settings.ts";
import { UserError } from "../../os/errors.ts";
import { choice, maybeValued, repeated, toggle, type Values, valued } from "../command.ts";

export const isolation = choice("KIND", ["host", "sandbox"], "Where the agents run. There is no sandbox yet");
export const background = toggle("Leave the focus where it is");

/** What can be set over a profile, at a launch and at a resume alike. */
export const engineFlags = {
  model: valued("MODEL", "The model, in the agent's own words", { excludes: ["tier"] }),
  tier: choice("TIER", TIERS, "Choose the model from this tier"),
  agent: valued("PROFILE|KIND", "Run on this one's agent, model and effort, and keep the rest"),
  effort: valued("LEVEL", "The reasoning effort, in the agent's own words"),
  fast: toggle("Use the provider's fast mode", { excludes: ["noFast"] }),
  noFast: toggle("Do not use it, whatever the profile says"),
  ask: toggle("Have every agent ask for permission", { excludes: ["yolo"] }),
  yolo: toggle("Let every agent bypass its permission prompts"),
  isolation,
};

export const promptFlags = {
  systemPromptFile: valued("FILE", "Replace the agent's system prompt"),
  appendSystemPromptFile: repeated("FILE", "Add to the system prompt, in place of the profile's text; may be repeated"),
};

/** Where a launch goes, and whether it picks up what was there. */
export const placeFlags = {
  worktree: maybeValued(
    "NAME",
    "separate",
    "Work in this worktree, which is made if need be. With no NAME, a new one",
    {
      short: "w",
      excludes: ["channel", "cwd"],
    },
  ),
  fromPr: valued("N|URL", "Work in a worktree of this pull request", { excludes: ["channel", "cwd"] }),
  channel: valued("NAME", "Group the agents in a lane of this name"),
  continue: toggle("Resume the newest conversations of what is named", {
    excludes: [
      ...["fromPr", "channel", "cwd", "name", "description", "print", "fresh", "detach"],
      ...Object.keys(promptFlags),
    ],
  }),
  fresh: toggle("With -w NAME: start new conversations, whatever ran there before", { excludes: ["fromPr", "cwd"] }),
  description: valued("TEXT", "The card's label until the session names itself"),
  detach: toggle("For an agent as the caller: send it no report"),
};

export function overridesFrom(flags: Partial<Values<typeof engineFlags & typeof promptFlags>>): Overrides {
  const { model, tier, agent, effort, fast, noFast, ask, yolo, isolation, systemPromptFile } = flags;
  return {
    ...{ model, tier, agent, effort, isolation },
    fast: fast ? true : noFast ? false : undefined,
    mode: ask ? "ask" : yolo ? "yolo" : undefined,
    systemPromptFile: systemPromptFile && resolve(systemPromptFile),
    appendSystemPromptFiles: flags.appendSystemPromptFile?.map((file) => resolve(file)),
  };
}

/** The worktree that a command line names, by `-w` or as in `forge#NAME`. True stands for a bare `-w`. */
export function splitTarget(target: string, { worktree, channel }: { worktree?: string | true; channel?: string }) {
  const [spec = "", lane] = target.split(/#(.*)/s);
  if (lane !== undefined && (worktree ?? channel) !== undefined) {
    throw new UserError("usage", `${target} already says where`, { fix: `leave ${worktree ? "-w" : "--channel"} out` });
  }
  if (typeof worktree === "string" && /\S\s+\S/.test(worktree)) {
    throw new UserError("usage", `-w took '${worktree.slice(0, 60)}' as the worktree's name`, {
      fix: "put the prompt before -w, or give -w a name without spaces",
    });
  }
  // The parser hands `-w=NAME` over with its sign.
  return { spec, worktree: lane ?? (typeof worktree === "string" ? worktree.replace(/^=/, "") : worktree) };
}
