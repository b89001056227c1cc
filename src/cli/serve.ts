import { defineCommand, required } from "./command.ts";

export const command = defineCommand({
  summary: "Run a room's server",
  hidden: true,
  args: { state: required("The room's state directory") },
  async run({ state }, { env }) {
    const { serve } = await import("../server/serve.ts");
    serve(state, env);
  },
});
