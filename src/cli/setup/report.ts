import { planInstall } from "../../adapters/hook-changes.ts";
import { hooksInstalled } from "../../adapters/hook-files.ts";
import { configFile, isPresent } from "../../config/files.ts";
import { loadConfig } from "../../config/load.ts";
import { UserError } from "../../os/errors.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { findProgram, run } from "../../os/run.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { readProject } from "../../trust/project.ts";
import type { Context } from "../context.ts";
import { detectedAgents, forEachAgent, hookedAgents } from "../hooks/agents.ts";
import { chosenMultiplexer } from "../room/enter.ts";

const ROOT_CLASSES = { repo: "Git repository", marker: "project", directory: "plain directory" };
const TRUST = { no_config: "no project config", untrusted: "untrusted", trusted: "trusted", stale: "stale" };

/** Gives the number of agents that `rimz hooks install` would add hooks to. */
export async function printReport(context: Context): Promise<number> {
  const { env, cwd, root, out } = context;
  const workspace = resolveWorkspace(root ?? cwd, env);
  const config = configFile("config", env);
  const hooks = await hookGroups(env);
  const rows = [
    ["multiplexer", await orProblem(() => describeMultiplexer(context))],
    ["project", `${tilde(workspace.root, env)} (${ROOT_CLASSES[workspace.rootClass]})`],
    ["trust", await orProblem(async () => TRUST[readProject(workspace.root, env).state])],
    ["config", `${tilde(config, env)} (${isPresent(config) ? "exists" : "not written yet"})`],
    ...hooks.groups.map((group, index) => [index === 0 ? "hooks" : "", group]),
  ];
  out.print(table(rows.map(([label = "", text = ""]) => [span(label, { dim: true }), span(text)])));
  return hooks.lacking;
}

async function describeMultiplexer(context: Context): Promise<string> {
  const { env } = context;
  const mux = chosenMultiplexer(context, loadConfig(env).config["mux.default"]);
  await mux.check(env);
  return (await run([findProgram(mux.name, env) ?? mux.name, "-V"], env)).stdout.trim();
}

/** The report is what one runs on a machine that is not in order, so nothing wrong there may end it. */
async function orProblem(describe: () => Promise<string>): Promise<string> {
  try {
    return await describe();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return `${error.message}; ${error.fix}`;
  }
}

async function hookGroups(env: Env): Promise<{ groups: string[]; lacking: number }> {
  const detected = detectedAgents(env);
  const { done } = await forEachAgent(detected, (adapter) => planInstall(adapter, env));
  const outcomes = new Map(done.map(({ adapter, outcome }) => [adapter, outcome]));
  const groups = {
    installed: detected
      .filter((adapter) => hooksInstalled(adapter, env))
      .map((adapter) => `${adapter.kind}${outcomes.get(adapter) === "refreshed" ? " (upgrade available)" : ""}`),
    "not installed": detected.filter((adapter) => !hooksInstalled(adapter, env)).map(({ kind }) => kind),
    "not on PATH": hookedAgents.filter((adapter) => !detected.includes(adapter)).map(({ kind }) => kind),
  };
  return {
    groups: Object.entries(groups).flatMap(([name, kinds]) => (kinds.length > 0 ? `${name}: ${kinds.join(", ")}` : [])),
    lacking: done.filter(({ outcome }) => outcome === "installed").length,
  };
}
