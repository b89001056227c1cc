import { join } from "node:path";
import { adapterFor, adapters } from "../adapters/registry.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Env } from "../os/paths.ts";
import { roomPaths } from "../room/paths.ts";
import { withoutRoom } from "../room/room.ts";
import { roomBin } from "../room/shell-path.ts";
import { briefingText } from "./briefing.ts";
import type { AgentSeat } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";
import { prepareTempUnit } from "./temp-unit.ts";

/** How an agent that has just been registered is started. */
export function agentCommand(
  { room, fleet }: Preparer,
  seat: AgentSeat,
  request: LaunchRequest,
  agent: Agent,
  env: Env,
) {
  const mailbox = mailboxOf(agent, room.state);
  const variables = {
    ...agentVariables(agent),
    ...prepareTempUnit({ room, fleet }, agent, env),
    ...(mailbox && { RIMZ_MAILBOX: mailbox }),
  };
  const parent = agent.parent === undefined ? undefined : fleet.record(agent.parent);
  const briefing = {
    text: briefingText(agent, parent),
    mode: seat.mode,
    variables: { ...findingRimz(env), ...variables },
    bin: roomBin(room.state),
    mailbox,
    delegates: agent.parent === undefined,
  };
  const args = seat.adapter.launch.briefed?.({ cwd: agent.cwd, env, args: request.args }, briefing) ?? request.args;
  return { argv: agentArgv(seat, { ...request, args }, agent.cwd, env), variables };
}

/** Only an agent that we launch has one, since its sandbox has to be told of it. */
export function mailboxOf({ id, kind, launch }: Agent, state: string): string | undefined {
  return launch && adapterFor(kind)?.launch.needsMailbox ? join(roomPaths(state).mailboxes, id) : undefined;
}

/** The variables by which a shell finds `rimz`, and `rimz` its room. They go on a command line, so none is a secret. */
function findingRimz(env: Env): Record<string, string> {
  const needed = /^(RIMZ_(HOME|BUILDS|WORKSPACE_ID|PROJECT_ROOT)|(RIMZ_USER_)?(BASH_ENV|ZDOTDIR)|HOME)$/;
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && needed.test(name) ? [[name, value]] : [])),
  );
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
