import { basename } from "node:path";
import { awaitsTrust } from "../adapters/folder-trust.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { inheritedLane, MAIN_LANE } from "../fleet/places.ts";
import { multiplexer } from "../mux/registry.ts";
import { UserError } from "../os/errors.ts";
import { type Env, tilde, userHome } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import type { Caller } from "../rpc/protocol.ts";
import { inheritedEnv } from "./command.ts";
import { chainDepth, USUAL_MODE, withinModeOf } from "./limits.ts";
import { type AgentSeat, planSeats, type Seat } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";

/** A `session` has a person to attend to it. A `run` has none, and a `subagent` is a run with a parent. */
export type Purpose = "session" | "run" | "subagent";

/** A launch that nothing speaks against. */
export interface Checked extends Pick<Agent, "cwd" | "lane" | "channel"> {
  request: LaunchRequest;
  purpose: Purpose;
  env: Env;
  /** The agent that makes the launch. */
  launcher: Agent | undefined;
  depth: number;
  columns: Seat[][];
  warnings: { message: string; fix?: string }[];
}

/** Makes every refusal, and writes nothing. */
export function checkLaunch(parts: Preparer, request: LaunchRequest, caller: Caller, purpose: Purpose): Checked {
  const { room, settings, fleet, places, directory } = parts;
  const { paneVariables } = multiplexer(room.record.server?.mux);
  const env = { ...inheritedEnv(caller.env, paneVariables), ...room.variables(caller.env) };
  const launcher = directory.callingAgent(caller);
  const parent = purpose === "subagent" ? launcher : undefined;
  const cwd = request.cwd ?? parent?.cwd ?? (places.of(caller.cwd).checkout ? caller.cwd : places.root);
  const depth = chainDepth(launcher, settings.config["agents.max-chain-length"]);
  const asked = planSeats(request, (program) => findProgram(program, env, cwd) !== undefined);
  if (purpose !== "session") refuseUnattended(asked.flat(), request, cwd, env);
  refuseTakenName(fleet, request.name);

  const warnings: Checked["warnings"] = [];
  const settle = (wanted: Seat): Seat => {
    const seat = withinModeOf(launcher, wanted);
    if (seat.type !== "agent") return seat;
    if (seat !== wanted) warnings.push({ message: `${seat.word} runs in ${seat.mode} mode, as no looser than yours` });
    const isUnset = purpose !== "session" && !seat.mode && seat.adapter.launch.modes[USUAL_MODE];
    return isUnset ? { ...seat, mode: USUAL_MODE } : seat;
  };
  const columns = asked.map((column) => column.map(settle));

  const agents = columns.flat().filter((seat) => seat.type === "agent");
  for (const seat of new Map(agents.map((seat) => [seat.adapter, seat])).values()) {
    if (!awaitsTrust(seat.adapter.kind, cwd, env)) continue;
    if (purpose !== "session" || launcher) throw untrusted(seat, cwd, env, purpose);
    warnings.push({ message: `${seat.adapter.name} will ask whether to trust ${tilde(cwd, env)}` });
  }
  const lane = parent ? laneOfParent(parts, parent, cwd) : chooseLane(parts, request, cwd, caller.env);
  return { request, purpose, env, cwd, launcher, depth, columns, warnings, ...lane };
}

function refuseUnattended([seat, ...more]: Seat[], { spec }: LaunchRequest, cwd: string, env: Env): void {
  if (seat?.type !== "agent" || more.length > 0)
    throw new UserError("usage", `a run is one agent, and '${spec}' is not`, { fix: "name one, such as claude" });
  if (seat.prompt === undefined)
    throw new UserError("usage", "a run needs a prompt", { fix: "say what to do, after the agent's name" });
  if (cwd === userHome(env)) {
    throw new UserError("usage", "a run does not start in your home directory", {
      fix: "change to a project, or name one with --cwd",
    });
  }
}

function untrusted({ adapter }: AgentSeat, cwd: string, env: Env, purpose: Purpose): UserError {
  const message = `${adapter.name} would stop to ask whether to trust ${tilde(cwd, env)}`;
  return new UserError(purpose === "session" ? "failed" : "usage", message, {
    fix: `a person must run \`${adapter.command.join(" ")}\` there once, and answer it`,
  });
}

function laneOfParent({ directory, places }: Preparer, parent: Agent, cwd: string): Pick<Agent, "lane" | "channel"> {
  const lane = directory.laneOf(parent);
  return parent.lane === undefined && lane === places.of(cwd).lane ? {} : { lane, channel: parent.channel };
}

function chooseLane(
  { fleet, places }: Preparer,
  request: LaunchRequest,
  cwd: string,
  env: Env,
): Pick<Agent, "lane" | "channel"> {
  if (request.channel === undefined && request.cwd === undefined) return inheritedLane(env, cwd, fleet.live.values());
  const lane = request.channel ?? (cwd === places.root ? MAIN_LANE : basename(cwd));
  return lane === MAIN_LANE || lane === "" ? {} : { lane, channel: request.channel !== undefined };
}

function refuseTakenName(fleet: Fleet, name: string | undefined): void {
  const word = name?.toLowerCase();
  if (!word || !fleet.find((agent) => agent.name?.toLowerCase() === word || agent.petName === word)) return;
  throw new UserError("failed", `an agent named ${name} is already running`, {
    fix: `choose another name, or \`rimz agents stop @${name}\``,
  });
}
