import { UserError } from "../../os/errors.ts";
import { defineCommand, optional, toggle, valued } from "../command.ts";
import { requestFor, startChildren, wait } from "./start.ts";

export const command = defineCommand({
  summary: "Launch a subagent, and print its name",
  details: "It runs in your own mode or a stricter one, and can launch nothing itself.",
  args: {
    profile: optional("One of `rimz subagents profiles`, with a mode if you like"),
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
    model: valued("MODEL", "The model, in the agent's own words"),
    effort: valued("LEVEL", "The reasoning effort, in the agent's own words"),
    yolo: toggle("Let it bypass its permission prompts, if you do"),
  },
  dashedText: true,
  examples: ['rimz subagents codex "find the dead flags"', "rimz subagents claude --prompt-file task.md --wait=10m"],
  async run({ profile, wait, json, yolo, ...task }, context) {
    if (profile === undefined) {
      throw new UserError("usage", "say what to launch", {
        fix: '`rimz subagents claude "PROMPT"` launches one; `rimz subagents list` lists them',
      });
    }
    if (json && !wait) throw new UserError("usage", "--json is about the answer", { fix: "add --wait" });
    await startChildren([await requestFor({ ...task, spec: profile, mode: yolo ? "yolo" : undefined })], wait, context);
  },
});
