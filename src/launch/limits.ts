import { MODES, type Mode } from "../adapters/launch.ts";
import type { Agent } from "../fleet/agent.ts";
import { UserError } from "../os/errors.ts";
import type { AgentSeat } from "./seat.ts";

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

/** The arguments that keep a seat to its mode, which go before its own. */
export function holdingArgs({ adapter, mode, held }: AgentSeat): readonly string[] {
  return (held && mode && adapter.launch.holding?.[mode]) || [];
}

/** The mode that a seat will really be in, by all of its command line. */
export function modeOf(seat: AgentSeat): Mode | undefined {
  const { adapter, mode, settings, args } = seat;
  const flags = (mode && adapter.launch.modes[mode]) ?? [];
  return adapter.launch.modeIn([...flags, ...holdingArgs(seat), ...settings.args, ...args]) ?? mode;
}

/** An agent launches nothing looser than itself: a mode that it asks for is refused, and a default is lowered. */
export function withinModeOf(parent: Pick<Agent, "mode"> | undefined, seat: AgentSeat): AgentSeat {
  const ceiling = parent?.mode ?? USUAL_MODE;
  if (!parent || ceiling === "yolo") return seat;
  const { adapter, settings, overrides, args, word } = seat;
  const fix = "launch it in your own mode or a stricter one, or ask the user to launch it";
  const grant = adapter.launch.grantIn?.(args);
  if (grant) {
    const message = `an agent in ${ceiling} mode cannot give ${word} more rights with ${grant}`;
    throw new UserError("failed", message, { fix });
  }
  const allowed: Mode[] = MODES.slice(0, MODES.indexOf(ceiling) + 1);
  const fits = (candidate: AgentSeat): boolean => allowed.includes(modeOf(candidate) ?? USUAL_MODE);
  const held = seat.held || ceiling === "plan";
  const wasAsked = overrides.mode !== undefined || (!settings.profile && settings.mode !== undefined);
  const lower = wasAsked ? undefined : allowed.findLast((mode) => adapter.launch.modes[mode]);
  const asIs = held ? { ...seat, held } : seat;
  const lowered = lower && { ...asIs, mode: lower, overrides: { ...overrides, mode: lower } };
  if (fits(asIs)) return asIs;
  if (lowered && fits(lowered)) return lowered;
  throw new UserError("failed", `an agent in ${ceiling} mode cannot launch ${word} in a looser one`, { fix });
}

/** A sandboxed agent can write its checkout, so no child of its takes settings from there. `cwd` is absent if empty. */
export function withoutProject(parent: Pick<Agent, "cwd">, seat: AgentSeat, cwd: string | undefined): AgentSeat {
  const { adapter, settings } = seat;
  const shape = adapter.launch.withoutProject;
  if (!shape || (shape.staysPut && cwd !== undefined && cwd !== parent.cwd)) {
    throw new UserError("failed", `${adapter.name} would take settings from a folder that your sandbox can write`, {
      fix: shape ? "leave --cwd out, and name the folder in the prompt" : "launch another kind of agent",
    });
  }
  return { ...seat, settings: { ...settings, args: [...settings.args, ...shape.args] } };
}

/** Refuses a subagent that its parent's profile does not list. `general` stands for the parent's own kind. */
export function checkChild({ kind, launch }: Pick<Agent, "kind" | "launch">, { settings, word }: AgentSeat): void {
  const listed = launch?.subagents?.map((name) => (name === "general" ? kind : name));
  const isListed = (name: string): boolean => listed?.includes(name) !== false;
  if (isListed(settings.profile ?? settings.kind)) return;
  throw new UserError("failed", `your profile does not let you launch ${word}`, {
    fix: listed?.length ? `launch one of ${listed.join(", ")}` : "it allows no subagents: do the work here",
  });
}
