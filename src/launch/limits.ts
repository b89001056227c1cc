import { MODES, type Mode } from "../adapters/launch.ts";
import type { Agent } from "../fleet/agent.ts";
import { UserError } from "../os/errors.ts";
import type { Seat } from "./plan.ts";

/** What an agent that was given no mode is taken to be in. */
export const USUAL_MODE = "auto";

/** How many agents have launched one another to get to this launch. */
export function chainDepth(parent: Pick<Agent, "launch" | "parent"> | undefined, limit: number): number {
  if (parent?.parent !== undefined) {
    throw new UserError("failed", "a subagent launches nothing", {
      fix: "do the work here, or say in your answer what else is needed",
    });
  }
  const depth = parent ? (parent.launch?.depth ?? 0) + 1 : 0;
  if (depth <= limit) return depth;
  throw new UserError("failed", `agents may launch one another only ${limit} times in a row`, {
    fix: "do the work here, or ask the user to launch it or to raise agents.max-chain-length",
  });
}

/** An agent launches nothing looser than itself: a mode that it asks for is refused, and a default is lowered. */
export function withinModeOf(parent: Pick<Agent, "mode"> | undefined, seat: Seat): Seat {
  if (!parent || seat.type !== "agent") return seat;
  const ceiling = parent.mode ?? USUAL_MODE;
  const allowed: Mode[] = MODES.slice(0, MODES.indexOf(ceiling) + 1);
  if (allowed.includes(seat.mode ?? USUAL_MODE)) return seat;
  const mode = seat.mode ? undefined : allowed.findLast((mode) => seat.adapter.launch.modes[mode]);
  if (mode) return { ...seat, mode };
  throw new UserError("failed", `an agent in ${ceiling} mode cannot launch ${seat.word} in a looser one`, {
    fix: "launch it in your own mode or a stricter one, or ask the user to launch it",
  });
}
