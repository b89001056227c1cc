import { applyChange, planInstall } from "../../adapters/hook-changes.ts";
import { UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import { installHookScript } from "../../spool/hook-script.ts";
import { defineCommand, optional, toggle } from "../command.ts";
import { detectedAgents, forEachAgent, hookedAgents, namedAgent } from "./agents.ts";
import { afterInstall, failWith, summaryLine } from "./report.ts";

export const command = defineCommand({
  summary: "Add RimZ's hooks to the agents' own settings",
  details: "Your own hooks, statusline and comments stay. Running it again repairs RimZ's entries and adds nothing.",
  args: { agent: optional("One kind of agent; by default, all that are on PATH") },
  flags: { dryRun: toggle("Print the diff of each file, and write nothing") },
  examples: ["rimz hooks install --dry-run", "rimz hooks install claude"],
  async run({ agent, dryRun }, { env, out }) {
    const agents = agent === undefined ? detectedAgents(env) : [namedAgent(agent)];
    if (agents.length === 0) {
      const hints = hookedAgents.flatMap(({ installHint }) => installHint ?? []);
      throw new UserError("failed", "found no agent on PATH", {
        fix: ["name one, as in `rimz hooks install claude`, or install one:", ...hints].join("\n"),
      });
    }
    if (!dryRun) installHookScript(rimzHome(env));
    const { done, failures } = await forEachAgent(agents, async (adapter) => {
      const change = await planInstall(adapter, env);
      if (!dryRun) applyChange(change, env);
      return change;
    });
    out.print(done.map((change) => summaryLine(change, env, dryRun ? "planned" : "done")));
    if (dryRun) {
      const { unifiedDiff } = await import("./diff.ts");
      for (const change of done) if (change.outcome !== "current") out.print(["", unifiedDiff(change)]);
    } else {
      out.note(afterInstall(done, agent && `rimz hooks uninstall ${agent}`));
    }
    failWith(failures, out);
  },
});
