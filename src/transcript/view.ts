import { parseAddress } from "../fleet/address.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Runs } from "../runs/runs.ts";
import { isRunId, resolveRef } from "../runs/targets.ts";
import { SCOPES } from "./entry.ts";
import type { Log } from "./log.ts";

/** What a target stands for. */
export interface View {
  scopes: string[];
  lane?: string;
  agent?: Agent;
  /** What was filed before this is archived. */
  since: number;
}

export interface Lookup {
  fleet: Fleet;
  directory: Directory;
  log: Log;
  runs: Runs;
}

/** An agent has one for each restart and resume. */
export const MOST_SCOPES = 200;
const RECENT_MS = 30 * 86_400_000;

export function viewOf(
  lookup: Lookup,
  { target, lane, isSearch }: { target?: string | undefined; lane?: string | undefined; isSearch: boolean },
  caller: Caller,
): View {
  const { fleet, directory, log } = lookup;
  const recently = Date.now() - RECENT_MS;
  const laneNamed = (name: string): string => {
    // A lane is still in the log when nothing else remembers it.
    const bare = name.replace(/^#/, "");
    return log.listsOf([SCOPES.lane(bare)], true).length > 0 ? bare : directory.resolveLane(name, caller);
  };
  const { word, lane: own } = parseAddress(target ?? "");
  const named = own ?? lane;

  if (word !== "" && word !== "all") {
    const address =
      own === undefined && lane !== undefined && !word.includes(":") ? `@${word}#${laneNamed(lane)}` : target;
    const { agent } = resolveRef(lookup, isRunId(word) ? word : (address ?? ""), caller);
    const scopes: string[] = [];
    for (
      let life: Agent | undefined = agent;
      life && scopes.length < MOST_SCOPES;
      life = fleet.record(life.follows ?? "")
    )
      scopes.push(SCOPES.agent(life.id));
    return { scopes, agent, since: recently };
  }

  const current = word === "all" || isSearch ? undefined : directory.viewpoint(caller).lane;
  const shown = named === undefined ? current : laneNamed(named);
  const first = fleet.find((agent) => !agent.parent && (shown === undefined || directory.laneOf(agent) === shown));
  const since = Math.max(recently, first?.registeredAt ?? 0);
  if (shown !== undefined) return { scopes: [SCOPES.lane(shown)], lane: shown, since };
  return { scopes: isSearch ? [SCOPES.room, SCOPES.subagents] : [SCOPES.room], since };
}
