import { join } from "node:path";
import { awaitsTrust } from "../adapters/folder-trust.ts";
import { Catalogue } from "../definitions/catalogue.ts";
import type { Agent } from "../fleet/agent.ts";
import { multiplexer } from "../mux/registry.ts";
import { UserError } from "../os/errors.ts";
import { makeDirectory } from "../os/files.ts";
import { type Env, tilde } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import type { Caller } from "../rpc/protocol.ts";
import { projectEnv } from "../trust/env.ts";
import { readProject } from "../trust/project.ts";
import { inheritedEnv } from "./command.ts";
import { chainDepth, modeOf, USUAL_MODE, withinModeOf, withoutProject } from "./limits.ts";
import type { Preparer } from "./prepare.ts";
import { type AgentSeat, agentsOf, type Seat, type Vocabulary } from "./seat.ts";

/** A `session` has a person to attend to it. A `run` has none, and a `subagent` is a run with a parent. */
export type Purpose = "session" | "run" | "subagent";

export interface Warning {
  message: string;
  fix?: string;
}

/** Who launches, and with what. */
export interface Origin {
  purpose: Purpose;
  env: Env;
  /** The agent that makes the launch. */
  launcher: Agent | undefined;
  /** Whether it calls from inside a sandbox. */
  isConfined: boolean;
  depth: number;
  vocabulary: Vocabulary;
}

export interface Vetted {
  columns: Seat[][];
  /** The project's variables, by kind of agent. */
  variables: Map<string, Record<string, string>>;
  warnings: Warning[];
}

export function originOf(parts: Preparer, caller: Caller, purpose: Purpose, cwd: string): Origin {
  const { room, settings, directory } = parts;
  const { paneVariables } = multiplexer(room.record.server?.mux);
  const env = { ...inheritedEnv(caller.env, paneVariables), ...room.variables(caller.env) };
  const launcher = directory.callingAgent(caller);
  const depth = chainDepth(launcher, settings.config["agents.max-chain-length"]);
  const vocabulary: Vocabulary = {
    catalogue: new Catalogue(env, room.record.root, settings.config),
    namespace: purpose === "subagent" ? "subagents" : "agents",
    isInstalled: (program) => findProgram(program, env, cwd) !== undefined,
  };
  return { purpose, env, launcher, isConfined: caller.confinedAs !== undefined, depth, vocabulary };
}

/** Holds a directory for each agent whose profile asks for an empty one. */
export function emptyDirectories(state: string): string {
  return join(state, "empty");
}

/** What holds for every start of an agent, a resume too. `cwdOf` gives nothing for one that gets an empty directory. */
export function vet(
  { room }: Preparer,
  origin: Origin,
  asked: Seat[][],
  cwdOf: (seat: AgentSeat) => string | undefined,
) {
  const { purpose, env, launcher, isConfined } = origin;
  const warnings: Warning[] = [];
  const settle = (wanted: AgentSeat): AgentSeat => {
    const { word, settings, adapter } = wanted;
    if (settings.isolation === "sandbox") {
      throw new UserError("failed", `${word} is to run in a sandbox, and this version of RimZ has none`, {
        fix: "run it on the host with --isolation host",
      });
    }
    if (settings.budget) warnings.push({ message: `the budget of ${word} is not enforced: RimZ has no caps yet` });
    const seat = withinModeOf(
      launcher,
      launcher && isConfined ? withoutProject(launcher, wanted, cwdOf(wanted)) : wanted,
    );
    if (seat.mode !== wanted.mode)
      warnings.push({ message: `${word} runs in ${seat.mode} mode, as no looser than yours` });
    const isUnset = purpose !== "session" && !modeOf(seat) && adapter.launch.modes[USUAL_MODE];
    return isUnset ? { ...seat, mode: USUAL_MODE } : seat;
  };
  const columns = asked.map((column) => column.map((seat) => (seat.type === "agent" ? settle(seat) : seat)));

  const seats = [...new Map(agentsOf(columns).map((seat) => [`${seat.adapter.kind} ${cwdOf(seat)}`, seat])).values()];
  const project = seats.length > 0 ? readProject(room.record.root, env) : undefined;
  const variables = new Map(seats.map(({ adapter: { kind } }) => [kind, project ? projectEnv(project, kind) : {}]));
  for (const seat of seats) {
    const { kind, name } = seat.adapter;
    const cwd = cwdOf(seat) ?? emptyDirectories(room.state);
    if (!awaitsTrust(kind, cwd, { ...env, ...variables.get(kind) })) continue;
    // An answer given there holds for every directory inside it.
    if (cwdOf(seat) === undefined) makeDirectory(cwd);
    if (purpose !== "session" || launcher) throw untrusted(seat, cwd, env, purpose);
    warnings.push({ message: `${name} will ask whether to trust ${tilde(cwd, env)}` });
  }
  return { columns, variables, warnings } satisfies Vetted;
}

export function untrusted({ adapter }: AgentSeat, cwd: string, env: Env, purpose: Purpose): UserError {
  const message = `${adapter.name} would stop to ask whether to trust ${tilde(cwd, env)}`;
  const fix = `a person must run \`${adapter.command.join(" ")}\` there once, and answer it`;
  return new UserError(purpose === "session" ? "failed" : "usage", message, { fix });
}
