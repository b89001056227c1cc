import { basename, resolve } from "node:path";
import { adapterFor } from "../adapters/registry.ts";
import { UserError } from "../os/errors.ts";
import { lineage } from "../os/process.ts";
import type { Room } from "../room/room.ts";
import type { Caller } from "../rpc/protocol.ts";
import {
  type Addressee,
  addressError,
  addressesOf,
  matchAddress,
  parseAddress,
  resolveAddress,
  type Viewpoint,
} from "./address.ts";
import type { Adoption } from "./adoption.ts";
import type { Agent } from "./agent.ts";
import type { Fleet } from "./fleet.ts";
import { MAIN_LANE, type Places } from "./places.ts";

type Entry = Addressee & { agent: Agent };

/** Looks agents up by address, from where a caller stands. */
export class Directory {
  constructor(
    private readonly fleet: Fleet,
    private readonly room: Room,
    private readonly places: Places,
    private readonly adoption: Adoption,
  ) {}

  laneOf(agent: Agent): string {
    return agent.lane ?? this.places.of(agent.cwd).lane;
  }

  /** `tmux:%7`. */
  paneAddress(pane: string | undefined): string | undefined {
    return pane && `${this.room.record.server?.mux}:${pane}`;
  }

  /** The agent that makes a call, by the mark of its launch or else by descent. Undefined for the user. */
  callingAgent({ env, pid, confinedAs }: Caller): Agent | undefined {
    if (confinedAs !== undefined) return this.fleet.record(confinedAs);
    // A command that a shared daemon runs has the environment of whoever started that daemon, but for its session.
    const bySession = this.fleet.find(
      ({ kind, session }) => session !== undefined && session === env[adapterFor(kind)?.sessionIdVariable ?? ""],
    );
    if (bySession) return bySession;
    const byJob = this.fleet.find(({ job, reporter }) => !!job && lineage(pid).some((each) => each.pid === reporter));
    return byJob ?? this.fleet.live.get(env.RIMZ_AGENT_ID ?? "") ?? this.adoption.owner(lineage(pid));
  }

  viewpoint(caller: Caller): Viewpoint {
    const agent = this.callingAgent(caller);
    const place = this.places.of(caller.cwd);
    const worktree = place.checkout && !place.isMain ? place.lane : undefined;
    return { me: agent?.id, lane: caller.env.RIMZ_CHANNEL || (agent ? this.laneOf(agent) : worktree) };
  }

  /** The addresses that this caller would have to use, for live agents and ended ones. */
  handles(caller: Caller): (agent: Agent) => string {
    const { lane } = this.viewpoint(caller);
    const addresses = addressesOf(this.entries(this.fleet.live.values()), lane);
    return (agent) => {
      const elsewhere = lane !== undefined && lane !== this.laneOf(agent);
      return addresses.get(agent.id) ?? `@${agent.petName}${elsewhere ? `#${this.laneOf(agent)}` : ""}`;
    };
  }

  resolve(address: string, caller: Caller, options: { many?: boolean } = {}): [Agent, ...Agent[]] {
    const entries = this.entries(this.fleet.live.values());
    const [first, ...more] = resolveAddress(entries, this.withLaneName(address), this.viewpoint(caller), options.many);
    return [first.agent, ...more.map((entry) => entry.agent)];
  }

  /** The live agents that an address names; maybe none. */
  matching(address: string, caller: Caller): Agent[] {
    const entries = this.entries(this.fleet.live.values());
    return matchAddress(entries, this.withLaneName(address), this.viewpoint(caller)).map(({ agent }) => agent);
  }

  explainMiss(address: string, caller: Caller): UserError {
    return addressError(this.entries(this.fleet.live.values()), this.withLaneName(address), this.viewpoint(caller));
  }

  /** A live agent, or else the last one that answered to this address. */
  resolveAny(address: string, caller: Caller): Agent {
    const match = (agents: Iterable<Agent>): Entry[] =>
      matchAddress(this.entries(agents), this.withLaneName(address), this.viewpoint(caller));
    const [ended] =
      match(this.fleet.live.values()).length > 0 ? [] : match(this.fleet.endedMentioning(parseAddress(address).word));
    return ended?.agent ?? this.resolve(address, caller)[0];
  }

  /** The lane that `#lane`, a branch, a checkout's name or its path stands for. */
  resolveLane(scope: string, caller: Caller): string {
    const name = scope.replace(/^#/, "");
    const path = resolve(caller.cwd, scope);
    const agents = [...this.fleet.live.values()];
    const lanes = new Set([MAIN_LANE, ...agents.map((agent) => this.laneOf(agent))]);
    if (lanes.has(name)) return name;
    if (name === basename(this.places.root) || path === this.places.root) return MAIN_LANE;
    const place = agents
      .map((agent) => this.places.of(agent.cwd))
      .find(({ branch, checkout }) => branch === name || checkout === path);
    if (place) return place.lane;
    if (this.fleet.endedMentioning(name).some((agent) => this.laneOf(agent) === name)) return name;
    throw new UserError("failed", `there is no lane #${name}`, {
      fix: `known lanes: ${[...lanes].map((lane) => `#${lane}`).join(", ")}`,
    });
  }

  private withLaneName(address: string): string {
    const { word, lane } = parseAddress(address);
    const meansRoot = lane === basename(this.places.root) && !this.fleet.find((agent) => this.laneOf(agent) === lane);
    return meansRoot ? `@${word}#${MAIN_LANE}` : address;
  }

  private entries(agents: Iterable<Agent>): Entry[] {
    return Array.from(agents, (agent) => {
      const { id, kind, ordinal, petName, name, role, profile, session, parent } = agent;
      return {
        id,
        kind,
        ordinal,
        petName,
        name,
        role,
        profile,
        session,
        parent,
        pane: this.paneAddress(agent.pane),
        lane: this.laneOf(agent),
        agent,
      };
    });
  }
}
