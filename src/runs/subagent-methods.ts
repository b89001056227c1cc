import { realpathSync } from "node:fs";
import * as v from "valibot";
import type { Agent } from "../fleet/agent.ts";
import { LaunchRequest } from "../launch/request.ts";
import { readDuration } from "../os/duration.ts";
import { UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import { isWithin } from "../os/paths.ts";
import { method } from "../rpc/method.ts";
import { timestamp } from "./json.ts";
import type { Parts } from "./parts.ts";
import { awaitsReport } from "./run.ts";
import { Milliseconds, started } from "./run-methods.ts";
import { stopAgents } from "./stop-methods.ts";
import { requireParent, resolveChild } from "./targets.ts";

const MAX_FANOUT = 32;

/** Nothing in it can make a command line or name a file to read, so a confined agent may send one. */
const ChildRequest = v.object({
  ...v.pick(LaunchRequest, ["spec", "prompt", "description", "cwd"]).entries,
  ...v.pick(LaunchRequest, ["model", "tier", "agent", "effort", "fast", "mode", "isolation"]).entries,
  keep: v.optional(v.boolean()),
  timeoutMs: v.optional(Milliseconds),
});
export type ChildRequest = v.InferOutput<typeof ChildRequest>;

export function subagentMethods(parts: Parts) {
  const { fleet, runs, launcher, directory, places, settings } = parts;
  const confined = { confined: true };

  /** By its real path, which is the one that the child then gets, since a link in the checkout can lead anywhere. */
  function withinCheckout(parent: Agent, cwd: string): string {
    const [checkout, real] = [places.of(parent.cwd).checkout ?? parent.cwd, ifPresent(() => realpathSync(cwd))];
    if (real !== undefined && isWithin(real, checkout)) return real;
    throw new UserError("failed", `${cwd} is outside your checkout`, {
      fix: `a sandboxed agent's subagents stay within ${checkout}`,
    });
  }

  return {
    "subagents.launch": method(
      v.object({ children: v.array(ChildRequest) }),
      async ({ children }, call) => {
        const parent = requireParent(parts, call.caller);
        if (children.length > MAX_FANOUT) {
          throw new UserError("failed", `${children.length} subagents are too many at once`, {
            fix: `launch at most ${MAX_FANOUT}, and the rest when those have settled`,
          });
        }
        const requests = children.map(({ keep: _, timeoutMs: __, cwd, ...request }) => ({
          ...request,
          cwd: cwd !== undefined && call.caller.confinedAs !== undefined ? withinCheckout(parent, cwd) : cwd,
          ...{ args: [], background: true, interactive: false },
        }));
        const { "agents.subagents.timeout": timeout, "agents.subagents.grace": grace } = settings.config;
        const launches = await launcher.launch(requests, call, "subagent", (leader, index) => {
          const { keep, timeoutMs = readDuration(timeout) || undefined } = children[index] ?? {};
          runs.add(leader, { keep, timeoutMs, graceMs: readDuration(grace), reported: true });
        });
        return launches.map((prepared) => started(parts, prepared, call.caller));
      },
      confined,
    ),

    "subagents.stop": method(
      v.object({ refs: v.array(v.string()), all: v.boolean() }),
      ({ refs, all }, call) =>
        stopAgents(parts, call, () => {
          const own = runs.childrenOf(requireParent(parts, call.caller).id);
          const chosen = all
            ? own.filter((run) => fleet.live.has(run.agent) || awaitsReport(run))
            : refs.map((ref) => resolveChild(parts, ref, call.caller));
          return chosen.flatMap((run) => fleet.record(run.agent) ?? []);
        }),
      confined,
    ),

    "subagents.list": method(
      v.object({}),
      (_, { caller }) => {
        const { me, lane } = directory.viewpoint(caller);
        const handleOf = directory.handles(caller);
        const parents = me === undefined ? [...fleet.live.keys()] : [me];
        const orphans = [...runs.active.values()].filter(
          (run) => me === undefined && run.type === "subagent" && !fleet.live.has(run.launcher ?? ""),
        );
        return [...parents.flatMap((id) => runs.childrenOf(id)), ...orphans].flatMap((run) => {
          const [agent, parent] = [fleet.record(run.agent), fleet.record(run.launcher ?? "")];
          if (!agent || !parent || (me === undefined && lane !== undefined && directory.laneOf(agent) !== lane))
            return [];
          return {
            ...{ name: run.name, handle: handleOf(agent), parent: handleOf(parent), channel: directory.laneOf(agent) },
            ...{ kind: agent.kind, status: agent.ended ? "ended" : agent.verdict.status, description: run.task },
            ...{ run_id: run.id, run_status: run.status, started_at: timestamp(run.startedAt) },
          };
        });
      },
      confined,
    ),
  };
}
