import { join } from "node:path";
import type { LaunchPlace } from "../adapters/launch.ts";
import { adapterFor, adapters } from "../adapters/registry.ts";
import { launchParts } from "../definitions/launch-parts.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Env } from "../os/paths.ts";
import { roomPaths } from "../room/paths.ts";
import { withoutRoom } from "../room/room.ts";
import { roomBin } from "../room/shell-path.ts";
import { briefingText } from "./briefing.ts";
import { holdingArgs } from "./limits.ts";
import type { Preparer } from "./prepare.ts";
import type { AgentSeat } from "./seat.ts";

type Identity = Pick<
  Agent,
  "id" | "kind" | "petName" | "name" | "role" | "cwd" | "lane" | "team" | "parent" | "launch"
>;

/** How an agent is started. It changes nothing: `parts` has the files that are still to be written. */
export function agentCommand(
  { room, fleet, places }: Preparer,
  seat: AgentSeat,
  agent: Identity,
  env: Env,
  temporary: Record<string, string>,
) {
  const { cwd } = agent;
  const { settings, adapter, mode } = seat;
  const parts = launchParts(
    { ...settings, args: [...holdingArgs(seat), ...settings.args] },
    { cwd, env, args: seat.args },
    join(room.state, "prompts"),
  );
  const mailbox = mailboxOf(agent, room.state);
  const { checkout, isMain } = places.of(cwd);
  const worktree = agent.team?.checkout ?? (isMain ? undefined : checkout);
  const variables: Record<string, string> = {
    ...parts.variables,
    ...agentVariables(agent),
    ...(worktree && { RIMZ_WORKTREE_PATH: worktree }),
    ...temporary,
    ...(mailbox && { RIMZ_MAILBOX: mailbox }),
  };
  const parent = agent.parent === undefined ? undefined : fleet.record(agent.parent);
  const briefing = {
    text: [parts.instructions, briefingText(agent, parent)].filter(Boolean).join("\n\n"),
    mode,
    variables: { ...findingRimz(env), ...variables },
    bin: roomBin(room.state),
    mailbox,
    // Its own means would get around the list in its profile.
    delegates: agent.parent === undefined && settings.subagents === undefined,
  };
  const args = adapter.launch.briefed?.({ cwd, env, args: parts.args }, briefing) ?? parts.args;
  return { argv: agentArgv(seat, { cwd, env, args }), variables, parts, instructions: briefing.text };
}

/** Only an agent that we launch has one, since its sandbox has to be told of it. */
export function mailboxOf({ id, kind, launch }: Identity, state: string): string | undefined {
  return launch && adapterFor(kind)?.launch.needsMailbox ? join(roomPaths(state).mailboxes, id) : undefined;
}

/** The variables by which a shell finds `rimz`, and `rimz` its room. They go on a command line, so none is a secret. */
function findingRimz(env: Env): Record<string, string> {
  const needed = /^(RIMZ_(HOME|BUILDS|WORKSPACE_ID|PROJECT_ROOT)|(RIMZ_USER_)?(BASH_ENV|ZDOTDIR)|HOME)$/;
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && needed.test(name) ? [[name, value]] : [])),
  );
}

export function agentArgv({ adapter, settings, mode, prompt, session }: AgentSeat, place: LaunchPlace): string[] {
  const { launch } = adapter;
  const { model, effort } = settings;
  return [
    ...((session === undefined ? undefined : adapter.resumeCommand?.(session)) ?? adapter.command),
    ...((mode && launch.modes[mode]) ?? []),
    ...(model === undefined ? [] : launch.model(model)),
    ...(effort === undefined ? [] : launch.effort(effort)),
    ...launch.reporting(place),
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

function agentVariables({ id, kind, name, petName, role, lane, team }: Identity): Record<string, string> {
  return {
    RIMZ_AGENT_ID: id,
    RIMZ_AGENT_KIND: kind,
    RIMZ_AGENT_NAME: name ?? petName,
    ...(role && { RIMZ_AGENT_ROLE: role }),
    ...(lane !== undefined && { RIMZ_CHANNEL: lane }),
    ...(team && { RIMZ_TEAM: team.name }),
  };
}
