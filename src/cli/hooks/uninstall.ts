import { applyChange, planUninstall } from "../../adapters/hook-changes.ts";
import { defineCommand, optional } from "../command.ts";
import { forEachAgent, hookedAgents, namedAgent } from "./agents.ts";
import { failWith, summaryLine } from "./report.ts";

export const command = defineCommand({
  summary: "Take RimZ's hooks out of the agents' settings",
  details: "Whatever else was changed in those files since the install stays.",
  args: { agent: optional("One kind of agent; by default all, on PATH or not") },
  examples: ["rimz hooks uninstall", "rimz hooks uninstall codex"],
  async run({ agent }, { env, out }) {
    const { done, failures } = await forEachAgent(
      agent === undefined ? hookedAgents : [namedAgent(agent)],
      async (adapter) => {
        const change = await planUninstall(adapter, env);
        applyChange(change, env);
        return change;
      },
    );
    out.print(done.map((change) => summaryLine(change, env, "done")));
    failWith(failures, out);
  },
});
