import * as v from "valibot";
import type { Agent } from "../fleet/agent.ts";
import { planStop, stopAgent } from "../fleet/control.ts";
import { errorMessage } from "../os/errors.ts";
import { decideOnce } from "../rpc/calls.ts";
import { type Call, method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { withChildren } from "./closer.ts";
import type { Parts } from "./parts.ts";
import { Milliseconds } from "./run-methods.ts";
import { isRunId, resolveRef } from "./targets.ts";

export type Stopped = Awaited<ReturnType<typeof stopAgents>>;

/** Cancels the runs of these agents and closes their panes, their subagents' first. */
export async function stopAgents(parts: Parts, { id, caller }: Call, choose: () => Agent[]) {
  const { store, fleet, room, directory, runs, supervisor, reports } = parts;
  const cause = "stopped with `rimz agents stop`";
  const { decision: plans } = decideOnce(store, id, () => {
    const handleOf = directory.handles(caller);
    const agents = new Map(choose().flatMap((agent) => withChildren(fleet, agent).map((each) => [each.id, each])));
    // Neither the caller nor a parent that is about to go wants a report of these ends.
    const me = directory.callingAgent(caller);
    for (const id of agents.keys()) {
      const launcher = runs.active.get(id)?.launcher;
      if (launcher !== undefined) reports.drop(launcher === me?.id ? me : agents.get(launcher), [id]);
    }
    return Array.from(agents.values(), (agent) => {
      const canResume = agent.parent === undefined && agent.session !== undefined;
      const resume = canResume ? ["rimz", "agents", "resume", `@${agent.petName}`] : undefined;
      supervisor.end(agent.id, "canceled", { error: cause });
      return { ...planStop(room, agent), address: handleOf(agent), resume, isChild: agent.parent !== undefined };
    });
  });
  const stop = async (plan: (typeof plans)[number]) => ({
    id: plan.id,
    address: plan.address,
    resume: plan.resume ?? null,
    error: await stopAgent(parts, plan, cause).then(() => null, errorMessage),
  });
  const children = await Promise.all(plans.filter(({ isChild }) => isChild).map(stop));
  return [...children, ...(await Promise.all(plans.filter(({ isChild }) => !isChild).map(stop)))];
}

export function stopMethods(parts: Parts) {
  const { store, directory, idleStops } = parts;
  const target = { ref: v.string(), all: v.boolean() };
  const resolve = ({ ref, all }: { ref: string; all: boolean }, caller: Caller): Agent[] =>
    isRunId(ref) ? [resolveRef(parts, ref, caller).agent] : directory.resolve(ref, caller, { many: all });
  return {
    "agents.stop": method(v.object(target), (params, call) =>
      stopAgents(parts, call, () => resolve(params, call.caller)),
    ),

    /** With no duration, withdraws the request. */
    "agents.stopWhenIdle": method(
      v.object({ ...target, afterMs: v.optional(Milliseconds) }),
      (params, { id, caller }) => {
        const handleOf = directory.handles(caller);
        const request = (agent: Agent) => {
          const wasPending = idleStops.of(agent.id) !== undefined;
          if (!agent.ended) idleStops.set(agent, params.afterMs);
          return { id: agent.id, address: handleOf(agent), was_pending: wasPending };
        };
        return decideOnce(store, id, () => resolve(params, caller).map(request)).decision;
      },
    ),
  };
}
