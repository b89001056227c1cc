import { defineCommand, optional, toggle, valued } from "../command.ts";

export const command = defineCommand({
  summary: "Be the scripted agent of the demo",
  hidden: true,
  args: { prompt: optional("The first prompt") },
  flags: {
    model: valued("MODEL", "The name to report"),
    effort: valued("LEVEL", "The level to report"),
    yolo: toggle("Ask for no permission"),
    resume: valued("SESSION", "Go on with this session"),
  },
  async run(options) {
    const { ScriptedAgent } = await import("../../adapters/scripted/agent.ts");
    await new ScriptedAgent(options).run();
  },
});
