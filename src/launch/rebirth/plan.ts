import type { Agent } from "../../fleet/agent.ts";
import { UserError } from "../../os/errors.ts";
import type { Checked } from "../check.ts";
import type { Preparer } from "../prepare.ts";
import type { LaunchRequest } from "../request.ts";
import { checkReturn, returningSeat } from "../returning.ts";
import type { Origin } from "../vet.ts";
import { nameOf } from "./rules.ts";

export interface Named {
  id: string;
  name: string;
  kind: string;
}

export type Refused = Named & { reason: string };

const REQUEST: LaunchRequest = { spec: "", args: [], background: true, interactive: false, placement: "tab" };

export function named(agent: Agent): Named {
  return { id: agent.id, name: nameOf(agent), kind: agent.kind };
}

/** One that was never spoken to loses nothing by starting fresh, and a team needs all its seats. Others are refused. */
export function checkParked(parts: Preparer, origin: Origin, agent: Agent): Checked | Refused {
  try {
    const seat = returningSeat(agent, {}, origin.vocabulary, true);
    if (seat.whyFresh && !agent.team && agent.firstPrompt !== undefined)
      return { ...named(agent), reason: seat.whyFresh };
    return checkReturn(parts, origin, REQUEST, [[seat]]);
  } catch (error) {
    if (error instanceof UserError) return { ...named(agent), reason: error.message };
    throw error;
  }
}
