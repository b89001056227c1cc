import { UserError } from "../../os/errors.ts";
import { engineFlags, overridesFrom } from "../agents/launch-flags.ts";
import { defineCommand, optional, toggle, valued } from "../command.ts";
import { requestFor, startChildren, wait } from "./start.ts";

const { ask: _, ...engine } = engineFlags;

export const command = defineCommand({
  summary: "Launch a subagent, and print its name",
  details: "It runs in your own mode or a stricter one, and can launch nothing itself.",
  args: {
    profile: optional("One of `rimz subagents profiles`, or an agent with a mode if you like"),
    prompt: optional("Its task"),
  },
  flags: {
    promptFile: valued("FILE", "Take the task from a file"),
    wait,
    json: toggle("With --wait: print the result as JSON"),
    timeout: valued("DURATION", "How long it may run (default: agents.subagents.timeout)"),
    keep: toggle("Keep its pane afterwards"),
    cwd: valued("DIR", "Run in this directory"),
    description: valued("TEXT", "Its label on your card and in the report"),
    ...engine,
    yolo: toggle("Let it bypass its permission prompts, if you do"),
  },
  dashedText: true,
  examples: ['rimz subagents codex "find the dead flags"', "rimz subagents claude --prompt-file task.md --wait=10m"],
  async run({ profile, wait, json, ...flags }, context) {
    if (profile === undefined) {
      throw new UserError("usage", "say what to launch", {
        fix: '`rimz subagents claude "PROMPT"` launches one; `rimz subagents list` lists them',
      });
    }
    if (json && !wait) throw new UserError("usage", "--json is about the answer", { fix: "add --wait" });
    const { prompt, promptFile, timeout, keep, cwd, description } = flags;
    const task = { ...overridesFrom(flags), spec: profile, prompt, promptFile, timeout, keep, cwd, description };
    await startChildren([await requestFor(task)], wait, context);
  },
});
