import { adapters } from "../adapters/registry.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Env } from "../os/paths.ts";
import { withoutRoom } from "../room/room.ts";
import type { AgentSeat } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";

/** How an agent that has just been registered is started. */
export function agentCommand(_parts: Preparer, seat: AgentSeat, request: LaunchRequest, agent: Agent, env: Env) {
  return { argv: agentArgv(seat, request, agent.cwd, env), variables: agentVariables(agent) };
}

export function agentArgv(
  { adapter, mode, prompt }: AgentSeat,
  { model, effort, args }: LaunchRequest,
  cwd: string,
  env: Env,
): string[] {
  const { launch } = adapter;
  return [
    ...adapter.command,
    ...((mode && launch.modes[mode]) ?? []),
    ...(model === undefined ? [] : launch.model(model)),
    ...(effort === undefined ? [] : launch.effort(effort)),
    ...launch.reporting({ cwd, env, args }),
    // The space keeps a one-word prompt such as `update` from being taken for the agent's own command.
    ...(prompt === undefined ? [] : ["--", adapter.isSession([prompt]) ? prompt : `${prompt} `]),
  ];
}

/** The caller's environment, less what describes the caller itself. */
export function inheritedEnv(env: Env, paneVariables: readonly string[]): Env {
  const isCallers = (name: string): boolean =>
    paneVariables.includes(name) || adapters.some((adapter) => adapter.sessionVariables?.test(name));
  return Object.fromEntries(Object.entries(withoutRoom(env)).filter(([name]) => !isCallers(name)));
}

function agentVariables({ id, kind, name, petName, role }: Agent): Record<string, string> {
  return {
    RIMZ_AGENT_ID: id,
    RIMZ_AGENT_KIND: kind,
    RIMZ_AGENT_NAME: name ?? petName,
    ...(role && { RIMZ_AGENT_ROLE: role }),
  };
}
