import type { Agent } from "../fleet/agent.ts";
import { nounOf } from "../fleet/pet-names.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Parts } from "./parts.ts";
import type { Run } from "./run.ts";

type Lookup = Pick<Parts, "runs" | "fleet" | "directory">;

export function isRunId(ref: string): boolean {
  return /^run_[0-9a-f]+$/i.test(ref);
}

/** The agent, live or ended, that an address or a run's id names, and the run that it was launched for. */
export function resolveRef(parts: Lookup, ref: string, caller: Caller) {
  const { runs, fleet } = parts;
  const id = isRunId(ref) ? runs.get(ref.toLowerCase())?.agent : addressed(parts, ref, caller);
  const agent = fleet.record(id ?? "");
  if (!agent)
    throw new UserError("failed", `there is no run ${ref}`, { fix: "a run is kept for 7 days after its end" });
  const run = runs.of(agent.id);
  return { agent, run: run?.type === "peer" ? undefined : run };
}

/** The name that `--bg` prints must lead back to its run, although `--cwd` has put that in another lane. */
function addressed({ runs, directory }: Lookup, ref: string, caller: Caller): string {
  try {
    return directory.resolveAny(ref, caller).id;
  } catch (error) {
    const run = directory.matching(ref, caller).length === 0 ? runs.named(ref.replace(/^@/, "")) : undefined;
    if (run) return run.agent;
    throw error;
  }
}

export function requireParent({ directory }: Lookup, caller: Caller): Agent {
  const parent = directory.callingAgent(caller);
  if (parent && !parent.ended) return parent;
  throw new UserError("failed", "only an agent has subagents, and this is not run from one", {
    fix: 'from a shell, use `rimz agents`, as in `rimz agents claude "PROMPT" -p --bg`',
  });
}

/** One of the caller's own subagents: the newest that answers to this name. */
export function resolveChild(parts: Lookup, ref: string, caller: Caller): Run {
  const children = parts.runs.childrenOf(requireParent(parts, caller).id);
  const word = ref.replace(/^@|#.*/g, "").toLowerCase();
  const child = children.findLast(({ id, agent, name }) => [id, agent, name, nounOf(name)].includes(word));
  if (child) return child;
  throw new UserError("failed", `${ref} is none of your subagents`, {
    fix: children.length > 0 ? `yours are ${children.map(({ name }) => name).join(", ")}` : "you have launched none",
  });
}
