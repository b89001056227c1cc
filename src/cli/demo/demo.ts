import { defineCommand, toggle } from "../command.ts";

export const command = defineCommand({
  summary: "Try RimZ in a throwaway room of scripted agents",
  details:
    "It needs no account. It has a home, a project and a tmux server of its own, and all are removed when you detach (Ctrl-b d). " +
    "Without a terminal it prints the sidebar and the attach command, and ends by itself after half an hour with nobody attached.",
  flags: { print: toggle("Leave it running, and print the sidebar and the attach command") },
  async run(options, context) {
    await (await import("./run.ts")).runDemo(context, options);
  },
});
