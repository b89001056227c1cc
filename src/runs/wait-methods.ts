import * as v from "valibot";
import type { Agent } from "../fleet/agent.ts";
import type { Wait } from "../messages/deadlocks.ts";
import { UserError } from "../os/errors.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { blockerOf, outcomeOf, type Target } from "./outcome.ts";
import type { Parts } from "./parts.ts";
import { PAGE } from "./sayings.ts";
import { isRunId, resolveChild, resolveRef } from "./targets.ts";

const Cursor = v.object({ said: v.number(), statusAt: v.number() });
export type Cursor = v.InferOutput<typeof Cursor>;

export type StreamEvent =
  { type: "message"; at: number; text: string } | { type: "status"; at: number; status: string };

const WaitRequest = v.object({
  targets: v.array(v.object({ agent: v.string(), isRun: v.boolean(), blocker: v.optional(v.string()) })),
  deadline: v.optional(v.number()),
  counted: v.boolean(),
  /** To stream the first target from. */
  cursor: v.optional(Cursor),
});

export function waitMethods(parts: Parts) {
  const { fleet, runs, sayings, waits, directory, reports, deadlocks } = parts;
  const confined = { confined: true };

  function targetOf(ref: string, own: boolean, caller: Caller): Target {
    const { agent, run } = resolveRef(parts, own ? resolveChild(parts, ref, caller).agent : ref, caller);
    if (agent.id === directory.callingAgent(caller)?.id)
      throw new UserError("failed", `${ref} is you, so this wait could never end`, { fix: "end your turn instead" });
    // An agent that has outlived its run may have been given more to do.
    const hasMovedOn =
      run?.endedAt !== undefined &&
      (agent.holds?.message || (fleet.turns.latest(agent.id)?.startedAt ?? 0) > run.endedAt);
    return { agent: agent.id, isRun: run !== undefined && (isRunId(ref) || agent.ended !== undefined || !hasMovedOn) };
  }

  /** Refuses to hold an agent in its turn for one that is waiting for that turn to end. */
  function waitsOf(targets: Target[], caller: Caller): Wait[] {
    const me = directory.callingAgent(caller);
    if (!me) return [];
    return targets.map(({ agent }) => {
      const older = deadlocks.closing(me.id, agent);
      const waiter = older && fleet.record(older.waiter);
      const pid = caller.confinedAs === undefined ? caller.pid : undefined;
      if (!waiter) return { waiter: me.id, awaited: agent, what: "the end of your own work", pid };
      const handle = directory.handles(caller)(waiter);
      throw new UserError("failed", `${handle} is waiting for ${older.what}, so this wait could never end`, {
        fix: "end your turn instead",
      });
    });
  }

  function streamAfter(agent: string, cursor: Cursor): { events: StreamEvent[]; cursor: Cursor; isAll: boolean } {
    const said = sayings.after(agent, cursor.said);
    const isAll = said.length < PAGE;
    const changes = isAll ? fleet.recentChanges(agent, PAGE) : [];
    const fresh = changes.filter(({ at, status }) => at > cursor.statusAt && status !== "ended");
    const events: StreamEvent[] = [
      ...said.map(({ at, text }) => ({ type: "message" as const, at, text })),
      ...fresh.map(({ at, status }) => ({ type: "status" as const, at, status })),
    ];
    return {
      events: events.sort((a, b) => a.at - b.at),
      cursor: { said: said.at(-1)?.seq ?? cursor.said, statusAt: fresh.at(-1)?.at ?? cursor.statusAt },
      isAll,
    };
  }

  return {
    /** Settles whom the references mean, once, so that a wait does not pass to another agent of the same name. */
    "agents.targets": method(
      v.object({ refs: v.array(v.string()), own: v.boolean() }),
      ({ refs, own }, { caller }) =>
        refs.map((ref) => {
          const target = targetOf(ref, own, caller);
          const now = { said: sayings.last(target.agent)?.seq ?? 0, statusAt: Date.now() };
          const startedAt = target.isRun ? 0 : (fleet.turns.latest(target.agent)?.startedAt ?? 0);
          const { name, petName } = fleet.record(target.agent) as Agent;
          return { ...target, ref, name: name ?? petName, now, start: { said: 0, statusAt: startedAt - 1 } };
        }),
      confined,
    ),

    /** Blocks until there is news: a target has ended or has another blocker, the stream has more, or time is up. */
    "agents.wait": method(
      WaitRequest,
      ({ targets, deadline = Infinity, counted, cursor }, { caller }) =>
        deadlocks.during(waitsOf(targets, caller), () =>
          waits.until(() => {
            const stream = cursor && targets[0] && streamAfter(targets[0].agent, cursor);
            const ended =
              stream?.isAll === false ? [] : targets.flatMap((each) => outcomeOf(parts, each, counted) ?? []);
            const blockers = targets.map(({ agent, isRun }) => {
              const live = fleet.live.get(agent);
              return (live && blockerOf(live, isRun ? runs.of(agent) : undefined)) ?? null;
            });
            const isLate = Date.now() >= deadline;
            const isBlockedAnew = targets.some(({ blocker = null }, index) => blocker !== blockers[index]);
            if (ended.length === 0 && !stream?.events.length && !isBlockedAnew && !isLate) return undefined;
            return { ended: ended.sort((a, b) => a.at - b.at), blockers, stream, isLate };
          }, deadline),
        ),
      confined,
    ),

    /** The caller has printed these agents' answers, so its report leaves them out. */
    "agents.heard": method(
      v.object({ agents: v.array(v.string()) }),
      ({ agents }, { caller }) => reports.drop(directory.callingAgent(caller), agents),
      confined,
    ),
  };
}
