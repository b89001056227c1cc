import { UserError } from "../os/errors.ts";
import { nounOf } from "./pet-names.ts";

/** What an address can tell agents apart by. */
export interface Addressee {
  id: string;
  kind: string;
  ordinal: number;
  petName: string;
  name?: string | undefined;
  role?: string | undefined;
  profile?: string | undefined;
  session?: string | undefined;
  /** A subagent answers only to the names that are its alone. */
  parent?: string | undefined;
  /** With its multiplexer's name: `tmux:%7`. */
  pane?: string | undefined;
  lane: string;
}

export interface Viewpoint {
  /** The caller's own lane. With none, an address searches them all. */
  lane: string | undefined;
  me: string | undefined;
}

const SHORTEST_SESSION_PREFIX = 4;

/** From the most particular to the least. The first that matches anyone decides. */
const WAYS: ((agent: Addressee, word: string) => boolean)[] = [
  (agent, word) => agent.role?.toLowerCase() === word || agent.name?.toLowerCase() === word,
  (agent, word) => !agent.parent && (agent.kind === word || agent.profile?.toLowerCase() === word),
  (agent, word) => agent.petName === word || agent.id === word || `${agent.kind}-${agent.ordinal}` === word,
  (agent, word) => nounOf(agent.petName) === word,
  (agent, word) => word.length >= SHORTEST_SESSION_PREFIX && agent.session?.startsWith(word) === true,
];

export function parseAddress(address: string): { word: string; lane: string | undefined } {
  const [word = "", lane] = address.replace(/^@/, "").split(/#(.*)/s);
  return { word: word.toLowerCase(), lane: lane || undefined };
}

function matchWord<Agent extends Addressee>(agents: Agent[], word: string, me: string | undefined): Agent[] {
  if (word === "all") return agents.filter(({ parent }) => !parent);
  if (word === "me") return agents.filter((agent) => agent.id === me);
  for (const way of WAYS) {
    const matches = agents.filter((agent) => way(agent, word));
    if (matches.length > 0) return matches;
  }
  return [];
}

/** All the agents that an address names; maybe none. */
export function matchAddress<Agent extends Addressee>(agents: Agent[], address: string, from: Viewpoint): Agent[] {
  if (/^\w+:/.test(address)) return agents.filter((agent) => agent.pane === address);
  const { word, lane = from.lane } = parseAddress(address);
  const anywhere = lane === undefined || word === "me" || agents.some((agent) => agent.id === word);
  return matchWord(anywhere ? agents : agents.filter((agent) => agent.lane === lane), word, from.me);
}

/** Like `matchAddress`, but it is an error to name nobody, or several unless `many`. */
export function resolveAddress<Agent extends Addressee>(
  agents: Agent[],
  address: string,
  from: Viewpoint,
  many = false,
): [Agent, ...Agent[]] {
  const [first, ...more] = matchAddress(agents, address, from);
  if (first && (many || more.length === 0)) return [first, ...more];
  throw addressError(agents, address, from);
}

/** Lists the choices, for an address that names nobody or too many. */
export function addressError(agents: Addressee[], address: string, from: Viewpoint): UserError {
  const [first, ...more] = matchAddress(agents, address, from);
  const addresses = addressesOf(agents, from.lane);
  const list = (some: Addressee[]): string => some.map((agent) => addresses.get(agent.id)).join(", ");
  if (first)
    return new UserError("failed", `${address} matches ${more.length + 1} agents`, {
      fix: `pick one of ${list([first, ...more])}`,
    });
  const { word, lane = from.lane } = parseAddress(address);
  const elsewhere = matchWord(agents, word, from.me);
  const others =
    agents.length > 0 ? `live agents: ${list(agents)}` : "no agent is running; start one with `rimz agents claude`";
  return new UserError(
    "failed",
    `no agent answers to ${address}${lane && !address.includes("#") ? ` in #${lane}` : ""}`,
    {
      fix: elsewhere.length > 0 ? `it is in another lane: ${list(elsewhere)}` : others,
    },
  );
}

/** Each agent's shortest address that resolves back to it, for a reader in `readerLane`. */
export function addressesOf(agents: readonly Addressee[], readerLane: string | undefined): Map<string, string> {
  const uses = new Map<string, number>();
  const count = (key: string): number => uses.get(key) ?? 0;
  const wordsOf = ({ role, name, profile, kind, parent }: Addressee) =>
    parent ? [role, name] : [role, name, profile, kind];
  for (const agent of agents) {
    for (const word of new Set(wordsOf(agent).map((word) => word?.toLowerCase()))) {
      for (const key of [`${word}#${agent.lane}`, `${word}`]) uses.set(key, count(key) + 1);
    }
  }
  return new Map(
    agents.map((agent) => {
      const { id, kind, ordinal, petName, lane } = agent;
      // Someone else's role or name may be spelt like this pet name, and would be matched first.
      const lastResort = count(petName) === 0 ? petName : `${kind}-${ordinal}`;
      const word = wordsOf(agent).find((word) => word && count(`${word.toLowerCase()}#${lane}`) === 1) ?? lastResort;
      const needsLane = readerLane === undefined ? count(word.toLowerCase()) > 1 : readerLane !== lane;
      return [id, `@${word}${needsLane ? `#${lane}` : ""}`];
    }),
  );
}
