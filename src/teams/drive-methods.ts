import { decideOnce } from "../rpc/calls.ts";
import { method } from "../rpc/method.ts";
import { stopAgents } from "../runs/stop-methods.ts";
import { addressOf, type Cohort } from "./cohort.ts";
import { isOpen } from "./ledger.ts";
import type { Parts } from "./parts.ts";
import { liveCohort, Target } from "./select.ts";

export function driveMethods(parts: Parts) {
  const { store, fleet, cohorts, boards, errands } = parts;

  /** A cohort and its members, chosen once for all the retries of a call. */
  function choose(id: string, find: () => Cohort) {
    return decideOnce(store, `${id}.cohort`, () => {
      const cohort = find();
      const members = cohorts.membersOf(cohort).map(({ id, role, petName }) => ({ id, handle: `@${role ?? petName}` }));
      return { cohort, members };
    }).decision;
  }

  return {
    "teams.stop": method(Target, async (target, call) => {
      const { cohort, members } = choose(call.id, () => liveCohort(parts, target, call.caller));
      const stopped = await stopAgents(parts, call, () => {
        errands.drop(cohort);
        return members.flatMap(({ id }) => fleet.live.get(id) ?? []);
      });
      const progress = boards.look(cohort.checkout);
      const errorOf = (member: string): string | null =>
        stopped.find(({ id, error }) => error && (id === member || fleet.record(id)?.parent === member))?.error ?? null;
      return {
        instance: addressOf(cohort),
        members: members.map(({ id, handle }) => ({ handle, error: errorOf(id) })),
        heldAt: isOpen(progress) ? progress?.stage.name : undefined,
      };
    }),
  };
}
