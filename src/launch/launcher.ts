import type { Team } from "../definitions/team.ts";
import type { Agent } from "../fleet/agent.ts";
import { Emitter } from "../os/emitter.ts";
import { UserError } from "../os/errors.ts";
import { decideOnce } from "../rpc/calls.ts";
import type { Call } from "../rpc/method.ts";
import type { Store } from "../store/store.ts";
import { type Checked, checkLaunch } from "./check.ts";
import { type Messenger, reachRunning, tellLeader } from "./forward.ts";
import { abandon, type Opener, openPanes, unstartedPanes } from "./open.ts";
import { type Prepared, type PreparedPane, type Preparer, prepareLaunch } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";
import { checkReopening, checkRestart } from "./resume.ts";
import type { Purpose } from "./vet.ts";

/** The agent of a launch that has its prompt. */
export interface Leader extends Pick<Checked, "request" | "purpose" | "launcher" | "env"> {
  agent: Agent;
}

export interface Launched extends Pick<Checked, "request" | "purpose" | "launcher" | "env" | "occasion"> {
  agents: Agent[];
  /** The one that has the request's prompt as its first. A resume's prompt goes as a message instead. */
  prompted: Agent | undefined;
  /** Absent also for a member that returns while its team's definition is broken or gone. */
  team: Team | undefined;
}

export type LauncherParts = Preparer & Opener & Messenger & { store: Store };

/** How long a launch file that an earlier server may have started is given to run. */
const GIVE_UP_MS = 3000;
const TRY_AGAIN_MS = 100;

export function leaderOf({ columns }: Prepared): string | undefined {
  return columns.flat().find(({ prompted }) => prompted)?.agentId;
}

/** The one way in which agents are started, whatever they are for. */
export class Launcher {
  /** Fires inside the transaction that registers the agents, once for each tab or pane of them. */
  readonly launched = new Emitter<Launched>();
  private opening: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: LauncherParts) {}

  /** Refuses all of the launches or none. `record` adds the caller's own rows, in the transaction of the agents'. */
  launch(
    requests: LaunchRequest[],
    call: Call,
    purpose: Purpose,
    record?: (leader: Leader, index: number) => void,
  ): Promise<Prepared[]> {
    return this.start(
      call,
      () => requests.map((request) => checkLaunch(this.parts, request, call.caller, purpose)),
      record,
    );
  }

  /** Starts a live agent again in its place. Each needs a call id of its own. `whyFresh` is set if it had no conversation. */
  async restart({ id }: Agent, call: Call, { background = true } = {}) {
    const launches = await this.start(call, () => [checkRestart(this.parts, id, background, call.caller)]);
    const [{ agentId = "", whyFresh }] = panesOf(launches) as [PreparedPane];
    return { agent: this.parts.fleet.record(agentId) as Agent, whyFresh, warnings: launches[0]?.warnings ?? [] };
  }

  /** Brings closed agents back, all or none, each team in its layout. They get the environment of the call. */
  reopen(agents: Agent[], call: Call, { background = true } = {}): Promise<Prepared[]> {
    return this.start(call, () => checkReopening(this.parts, agents, { background, interactive: false }, call.caller));
  }

  /** Carries out what `check` allows, which is called in the transaction and once however often the call is made. */
  async start(
    call: Call,
    check: () => Checked[],
    record?: (leader: Leader, index: number) => void,
  ): Promise<Prepared[]> {
    const { room, store, fleet, presence } = this.parts;
    await Promise.all([presence.refresh(), room.layout && room.assertSetup()]);
    room.requireSession();
    const register = (checked: Checked, index: number): Prepared => {
      if (checked.running) return reachRunning(this.parts, checked, checked.running, call.caller);
      const prepared = prepareLaunch(this.parts, checked, { ...call, id: `${call.id}.${index}` });
      const agents = panesOf([prepared]).flatMap(({ agentId = "" }) => fleet.live.get(agentId) ?? []);
      const prompted = fleet.live.get(leaderOf(prepared) ?? "");
      if (prompted) record?.({ ...checked, agent: prompted }, index);
      this.launched.emit({ ...checked, agents, prompted });
      const leader = fleet.live.get(panesOf([prepared]).find(({ leads }) => leads)?.agentId ?? "");
      if (leader && !prompted) tellLeader(this.parts, leader, checked, call.caller);
      return prepared;
    };
    const { decision: launches, repeated } = decideOnce(store, call.id, () => {
      const checked = check();
      return fleet.write(() => checked.map(register));
    });
    const wanted = launches.filter(({ placement, running }) => placement !== "here" && !running);
    const unopened = repeated ? await this.recover(wanted) : wanted;
    // In turn, since a subagent's place depends on where the one before it went.
    const opened = this.opening.then(() => this.open(unopened, call));
    this.opening = opened.catch(() => {});
    await opened;
    return launches;
  }

  private async open(launches: Prepared[], { caller }: Call): Promise<void> {
    const { fleet, presence } = this.parts;
    for (const [index, prepared] of launches.entries()) {
      try {
        prepared.placement = await openPanes(this.parts, prepared, caller);
      } catch (error) {
        abandon(fleet, panesOf(launches.slice(index + 1)));
        if (index === 0 || !(error instanceof UserError)) throw error;
        const started = launches.slice(0, index).map((launch) => fleet.record(leaderOf(launch) ?? "")?.petName);
        throw new UserError("failed", `${error.message}\nalready started: ${started.join(", ")}`, error);
      }
      await presence.refresh();
    }
  }

  /** The launches that are still to be opened. A run or a restart is safe to try again: its file runs at most once. */
  private async recover(launches: Prepared[]): Promise<Prepared[]> {
    const panes = panesOf(launches);
    const { fleet, presence } = this.parts;
    const isRun = ({ agentId = "" }: PreparedPane): boolean => fleet.record(agentId)?.launch?.isRun === true;
    const triesAgain = panes.every(isRun) || launches.every(({ replaces }) => replaces);
    const lost = await unstartedPanes(panes, panes.every(isRun) ? TRY_AGAIN_MS : GIVE_UP_MS);
    await presence.refresh();
    const isAwaited = (pane: PreparedPane): boolean => lost.includes(pane) && fleet.live.has(pane.agentId ?? "");
    if (lost.length === 0 || triesAgain) return launches.filter((launch) => panesOf([launch]).some(isAwaited));
    abandon(fleet, lost);
    const message = `the room's server restarted, and ${lost.length} of ${panes.length} cells were not opened`;
    throw new UserError("failed", message, { fix: "see `rimz agents list`, and launch what is missing" });
  }
}

function panesOf(launches: Prepared[]) {
  return launches.flatMap(({ columns }) => columns.flat());
}
