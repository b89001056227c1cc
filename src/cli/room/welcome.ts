import { adapters } from "../../adapters/registry.ts";
import { findProgram } from "../../os/run.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { defineCommand } from "../command.ts";
import { runDemo } from "../demo/run.ts";
import { printFrame } from "../sidebar/frame.ts";
import { enterOrPrint } from "./enter.ts";
import { startRoom } from "./start.ts";

export const command = defineCommand({
  summary: "What `npm start` does: open this directory's room, or the demo where no agent is installed",
  hidden: true,
  async run(_, context) {
    const { env, cwd, root, out, interactive } = context;
    const real = adapters.filter((adapter) => adapter.installHint);
    if (!real.some((adapter) => findProgram(adapter.command[0], env))) {
      out.note([
        "No agent CLI is installed, so this opens the demo. To get one:",
        ...real.map(({ installHint }) => `  ${installHint}`),
      ]);
      return runDemo(context, { print: false, notice: "No agent CLI is installed, so this is the demo." });
    }
    const options = { attach: interactive, noAttach: !interactive, print: false };
    const { client, attach } = await startRoom(resolveWorkspace(root ?? cwd, env), options, context);
    if (!interactive) await printFrame(client, out);
    enterOrPrint(attach, options, context);
  },
});
