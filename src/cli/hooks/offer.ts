import { applyChange, planInstall } from "../../adapters/hook-changes.ts";
import type { UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import { installHookScript } from "../../spool/hook-script.ts";
import type { Context } from "../context.ts";
import { detectedAgents, forEachAgent } from "./agents.ts";
import { afterInstall, summaryLine } from "./report.ts";

const NOT_NEEDED = "Agents launched by `rimz agents` need none of this.";

/** Offers the hooks that the agents on `PATH` lack. Bad settings are a warning, so that the room still opens. */
export async function offerHooks({ env, out, interactive }: Context): Promise<void> {
  const warn = (failures: readonly UserError[]): void => {
    for (const { message, fix } of failures) out.warn(`no hooks for agents typed by hand: ${message}`, fix);
  };
  const planned = await forEachAgent(detectedAgents(env), (adapter) => planInstall(adapter, env));
  warn(planned.failures);
  const wanted = planned.done.filter(({ outcome }) => outcome !== "current");
  if (wanted.length === 0) return;

  const agents = wanted.map(({ adapter }) => adapter);
  if (!interactive) {
    const kinds = agents.map(({ kind }) => kind).join(" and ");
    return out.note(
      `Hooks are missing or outdated for ${kinds} typed by hand: run \`rimz hooks install\`. ${NOT_NEEDED}`,
    );
  }
  out.note([
    `Agents that you type by hand report to the room through hooks. ${NOT_NEEDED}`,
    ...wanted.map((change) => `  ${summaryLine(change, env, "planned")}`),
    "Your own hooks and statusline keep running. For the exact edits: rimz hooks install --dry-run",
  ]);
  const { agrees } = await import("./ask.ts");
  if (!(await agrees("Install the hooks?"))) return out.note("To install them later: rimz hooks install");

  installHookScript(rimzHome(env));
  const { done, failures } = await forEachAgent(agents, async (adapter) => {
    // Planned again, because an agent may have written its settings while the question was open.
    const change = await planInstall(adapter, env);
    applyChange(change, env);
    return change;
  });
  out.note([...done.map((change) => summaryLine(change, env, "done")), ...afterInstall(done)]);
  warn(failures);
}
