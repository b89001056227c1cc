import { existsSync } from "node:fs";
import type { Agent } from "../../fleet/agent.ts";
import { planStop } from "../../fleet/control.ts";
import type { PaneSpec } from "../../mux/multiplexer.ts";
import { predatesBoot } from "../../mux/server-process.ts";
import { endProcesses } from "../../os/process.ts";
import { decideOnce } from "../../rpc/calls.ts";
import type { Call } from "../../rpc/method.ts";
import type { Launcher, LauncherParts } from "../launcher.ts";
import { abandon, unstartedPanes } from "../open.ts";
import { type PreparedPane, prepareLaunch } from "../prepare.ts";
import { type Origin, originOf, type Warning } from "../vet.ts";
import type { Losses } from "./losses.ts";
import { checkParked, type Named, named, type Refused } from "./plan.ts";
import { beyondLimit } from "./rules.ts";
import { namesIn, type TabSketch, tabsToReopen } from "./sketch.ts";
import type { Sketcher } from "./sketcher.ts";

export type Reviver = LauncherParts & { launcher: Launcher; losses: Losses; sketcher: Sketcher };

export interface Revival {
  resumed: (Named & { isFresh: boolean })[];
  refused: Refused[];
  warnings: Warning[];
}

/** A tab whose agents' rows and files are written. `panes` is by pet name. */
interface Registered extends Omit<Revival, "resumed"> {
  panes: Record<string, PreparedPane & Named>;
  lane?: string | undefined;
}

const GRACE_MS = 2000;
/** How long a launch file that an earlier server may have started is given to run. */
const TRY_AGAIN_MS = 500;

/** Brings the parked agents back in their tabs. Each tab is decided by itself, so a repeated call goes on from there. */
export async function revive(parts: Reviver, call: Call): Promise<Revival> {
  const { store, room, presence, losses } = parts;
  await endSurvivors(parts);
  room.requireSession();
  const { decision: plan } = decideOnce(store, call.id, () => planRevival(parts));
  const origin = originOf(parts, call.caller, "session", parts.places.root);
  const revival: Revival = { resumed: [], refused: plan.refused, warnings: [] };
  // In one turn, since a listing for each of a hundred panes would take longer than opening them.
  await room.inTurn(async () => {
    for (const [index, tab] of plan.tabs.entries()) {
      const id = `${call.id}.${index}`;
      const { decision, repeated } = decideOnce(store, id, () => register(parts, origin, tab, { ...call, id }));
      await open(parts, tab, decision, repeated);
      revival.refused.push(...decision.refused);
      revival.warnings.push(...decision.warnings);
      for (const { id, name, kind, session, agentId = "" } of Object.values(decision.panes)) {
        if (losses.get(agentId)) revival.refused.push({ id: agentId, name, kind, reason: "its pane did not open" });
        else revival.resumed.push({ id, name, kind, isFresh: session === undefined });
      }
    }
  });
  await presence.refresh();
  return { ...revival, warnings: [...new Map(revival.warnings.map((it) => [it.message, it])).values()] };
}

/** An agent that ignored the hang-up still has its conversation open. */
async function endSurvivors({ room, losses }: Reviver): Promise<void> {
  const mayLive = ({ id, process }: Agent): boolean => !!process && !predatesBoot(losses.get(id) ?? { boot: "" });
  const processes = losses.parked.filter(mayLive).flatMap((agent) => planStop(room, agent).processes);
  await endProcesses(processes, GRACE_MS);
}

function planRevival({ losses, sketcher, settings, directory }: Reviver): { tabs: TabSketch[]; refused: Refused[] } {
  const max = settings.config["resume.max"];
  const { parked } = losses;
  const left = beyondLimit(parked, max);
  const returning = parked.filter((agent) => !left.includes(agent));
  return {
    tabs: tabsToReopen(sketcher.tabs, returning, (agent) => `#${directory.laneOf(agent)}`).map((tab) => ({
      ...tab,
      // A name that is nobody's leaves its cell out.
      cells: tab.cells.map((cell) =>
        left.some(({ petName }) => petName === cell.agent) ? { ...cell, agent: "" } : cell,
      ),
    })),
    refused: left.map((agent) => ({ ...named(agent), reason: `resume.max is ${max}` })),
  };
}

function register(parts: Reviver, origin: Origin, tab: TabSketch, call: Call): Registered {
  const { fleet, launcher, losses } = parts;
  const registered: Registered = { panes: {}, refused: [], warnings: [] };
  return fleet.write(() => {
    for (const agent of losses.parked.filter(({ petName }) => namesIn(tab).includes(petName))) {
      const checked = checkParked(parts, origin, agent);
      if ("reason" in checked) {
        registered.refused.push(checked);
        continue;
      }
      const { columns, warnings } = prepareLaunch(parts, checked, call);
      const [[pane]] = columns as [[PreparedPane]];
      launcher.launched.emit({
        ...checked,
        agents: [fleet.live.get(pane.agentId ?? "") as Agent],
        prompted: undefined,
      });
      registered.panes[agent.petName] = { ...pane, ...named(agent) };
      registered.warnings.push(...warnings);
      registered.lane ??= agent.lane;
    }
    return registered;
  });
}

async function open(parts: Reviver, tab: TabSketch, { panes, lane }: Registered, repeated: boolean): Promise<void> {
  const { room, fleet, sidebarFor } = parts;
  const all = Object.values(panes);
  const due: PreparedPane[] = repeated ? await unstartedPanes(all, TRY_AGAIN_MS) : all;
  if (due.length === 0 && (repeated || namesIn(tab).length > 0)) return;
  const { root } = room.record;
  const cells = tab.cells.map(({ sidebar, agent, cwd }): PaneSpec | undefined => {
    if (sidebar) return { cwd: root, argv: sidebarFor(tab.width).argv };
    if (agent !== undefined) return due.find((pane) => pane === panes[agent]);
    return { cwd: existsSync(cwd) ? cwd : root, argv: undefined, variables: lane ? { RIMZ_CHANNEL: lane } : {} };
  });
  // Whoever gets no pane is parked again.
  const opened = await Promise.try(() => room.session.reopenTab({ ...tab, cells })).catch(
    (): (string | undefined)[] => [],
  );
  const paneOf = (spec: PaneSpec): string | undefined => opened[cells.indexOf(spec)];
  fleet.write(() => {
    abandon(
      fleet,
      due.filter((spec) => !paneOf(spec)),
    );
    // One that has reported already knows best which pane it is in.
    for (const spec of due) fleet.update(spec.agentId ?? "", (it) => (it.process ? it : { ...it, pane: paneOf(spec) }));
  });
  const working = opened.filter((pane, index) => pane && !tab.cells[index]?.sidebar);
  const lead = working.find((pane) => tab.cells[opened.indexOf(pane)]?.active) ?? working[0];
  // The pane is gone already if its program ended at once.
  if (lead) await (tab.active ? room.session.focus(lead) : room.session.select(lead)).catch(() => {});
}
