import { choice, toggle, valued } from "../command.ts";

export const runFlags = {
  outputFormat: choice(
    "FORMAT",
    ["text", "json", "stream-json"],
    "With -p: the answer, the run's record, or its events",
  ),
  stdin: toggle("With -p: add standard input to the prompt"),
  timeout: valued("DURATION", "With -p: end the run after this long, with exit code 124"),
  keep: toggle("With -p: keep the pane when the run has ended"),
  verify: valued("COMMAND", "With -p: run this after each turn, and send the agent back to work until it passes"),
  maxAttempts: valued("N", "With --verify: the most turns to give it (default: 3)"),
};
