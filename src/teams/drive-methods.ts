import type { Agent } from "../fleet/agent.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { decideOnce } from "../rpc/calls.ts";
import { type Call, method } from "../rpc/method.ts";
import { addressOf, type Cohort } from "./cohort.ts";
import { isOpen } from "./ledger.ts";
import type { Parts } from "./parts.ts";
import { liveCohort, Target } from "./select.ts";

export function driveMethods(parts: Parts) {
  const { store, cohorts, boards, errands } = parts;

  /** A cohort and its members, chosen once for all the retries of a call. Each member gets a call of its own. */
  function choose(target: Target, { id, caller }: Call, chosen?: (cohort: Cohort) => void) {
    const { decision } = decideOnce(store, id, () => {
      const cohort = liveCohort(parts, target, caller);
      chosen?.(cohort);
      const members = cohorts.membersOf(cohort).map(({ id, role, petName }) => ({ id, handle: `@${role ?? petName}` }));
      return { instance: addressOf(cohort), checkout: cohort.checkout, members };
    });
    const members = decision.members.map((member) => ({ ...member, call: { id: `${id}.${member.id}`, caller } }));
    return { ...decision, members };
  }

  async function stopMember(ref: string, call: Call): Promise<string | null> {
    try {
      return (await parts.stop({ ref, all: false }, call)).find(({ error }) => error !== null)?.error ?? null;
    } catch (error) {
      // It may have ended by itself meanwhile.
      return parts.fleet.live.has(ref) ? errorMessage(error) : null;
    }
  }

  async function restartMember(id: string, call: Call) {
    const agent = parts.fleet.record(id) as Agent;
    try {
      const { whyFresh, warnings } = await parts.launcher.restart(agent, call, { background: true });
      return { error: null, note: whyFresh && `fresh: ${whyFresh}`, warnings };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { error: `${error.message}; ${error.fix}`, warnings: [] };
    }
  }

  return {
    "teams.stop": method(Target, async (target, call) => {
      const { instance, checkout, members } = choose(target, call, (cohort) => errands.drop(cohort));
      const stops = members.map(async ({ id, handle, call }) => ({ handle, error: await stopMember(id, call) }));
      const [stopped, progress] = [await Promise.all(stops), boards.look(checkout)];
      return { instance, members: stopped, heldAt: isOpen(progress) ? progress?.stage.name : undefined };
    }),

    "teams.restart": method(Target, async (target, call) => {
      const { instance, members } = choose(target, call);
      const me = parts.directory.callingAgent(call.caller)?.id;
      const restarted = [];
      // A member that asks for this goes last, since its restart ends the command.
      for (const { id, handle, call } of members.sort((a, b) => Number(a.id === me) - Number(b.id === me)))
        restarted.push({ handle, ...(await restartMember(id, call)) });
      return { instance, members: restarted };
    }),
  };
}
