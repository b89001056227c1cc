import * as v from "valibot";
import type { Agent } from "../fleet/agent.ts";
import { leaderOf } from "../launch/launcher.ts";
import type { Prepared } from "../launch/prepare.ts";
import { LaunchRequest } from "../launch/request.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Parts } from "./parts.ts";
import type { Run } from "./run.ts";

export const Milliseconds = v.pipe(v.number(), v.integer(), v.minValue(1));

const RunRequest = v.object({
  launch: LaunchRequest,
  keep: v.boolean(),
  timeoutMs: v.optional(Milliseconds),
  verify: v.optional(v.object({ command: v.string(), maxAttempts: v.pipe(v.number(), v.integer(), v.minValue(1)) })),
  /** Whether the caller stays for the result. */
  blocking: v.boolean(),
});

export type Started = ReturnType<typeof started>;

export function started({ fleet, runs, directory }: Parts, prepared: Prepared, caller: Caller) {
  const agent = fleet.record(leaderOf(prepared) ?? "") as Agent;
  const { id, name } = runs.of(agent.id) as Run;
  const { cwd, warnings } = prepared;
  return { run: id, agent: agent.id, name, handle: directory.handles(caller)(agent), kind: agent.kind, cwd, warnings };
}

export function runMethods(parts: Parts) {
  const { room, fleet, launcher, runs, checks, waits } = parts;
  const isLeaving = ({ name, stage, keep, type }: Run, wanted: string): boolean =>
    name.toLowerCase() === wanted.toLowerCase() && type === "run" && !keep && stage !== "running" && stage !== "closed";
  return {
    /** Null where the room has to be opened first. */
    "runs.start": method(RunRequest, async ({ launch, blocking, ...terms }, call) => {
      if (!room.layout) return null;
      const { name } = launch;
      // A script's last run may have answered, and not yet have given up its name.
      if (name) await waits.until(() => !runs.active.values().some((run) => isLeaving(run, name)) || undefined);
      const request = { ...launch, background: true, interactive: false };
      const [prepared] = await launcher.launch([request], call, "run", (leader) => {
        const run = runs.add(leader, { ...terms, reported: !blocking && !launch.detach });
        if (terms.verify) checks.prepare(run, terms.verify.command, leader.agent.cwd, call.caller.env);
      });
      return started(parts, prepared as Prepared, call.caller);
    }),

    "runs.cancel": method(v.object({ agent: v.string() }), ({ agent }) =>
      fleet.write(() => parts.supervisor.end(agent, "canceled", { error: "its caller was interrupted" })),
    ),
  };
}
