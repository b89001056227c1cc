import type { Config } from "../config/keys.ts";
import type { Pane, Tab } from "../mux/multiplexer.ts";
import type { Checked } from "./check.ts";
import type { LaunchRequest } from "./request.ts";
import type { Seat } from "./seat.ts";

export type Placement = "here" | "split" | "tab";

export function choosePlacement(
  request: LaunchRequest,
  seats: Seat[],
  caller: { inPane: boolean; isAgent: boolean },
  config: Config,
): Placement {
  const wanted = request.placement ?? config["agents.placement"];
  if (wanted === "tab" || !caller.inPane) return "tab";
  if (request.placement === "pane") return "split";
  if (request.channel !== undefined || request.tree || seats.length > 1) return "tab";
  const takesOver =
    wanted === "auto" && request.interactive && !request.background && !caller.isAgent && seats[0]?.type !== "shell";
  return takesOver ? "here" : "split";
}

export function newTabName(
  { channel, name, tree }: LaunchRequest,
  seats: Seat[],
  { lane, team, occasion }: Partial<Pick<Checked, "lane" | "team" | "occasion">> = {},
): string {
  const isInPlace = team && lane?.endsWith(`/${team.name}`);
  if (isInPlace) return `team:${team.name}`;
  const title = channel ?? tree?.lane ?? (team || occasion === "resume" ? lane : undefined);
  return title === undefined ? (name ?? seats.map((seat) => seat.word).join("+")) : `#${title}`;
}

/** A pane to split, and where the new one goes. */
export interface Spot {
  pane: Pane;
  side?: "right" | "below";
}

const SUBAGENTS_PER_TAB = 8;
/** Any smaller, and an agent's dialogs no longer fit. */
const LEAST = { width: 50, height: 10 };

/**
 * A column right of a parent that has its tab to itself; else a tab that holds only the lane's subagents; else
 * nowhere, for a new tab. `own` and `inLane` are the panes of the parent's subagents and of all the lane's.
 */
export function subagentSpot(
  tabs: readonly Tab[],
  parent: string | undefined,
  own: ReadonlySet<string | undefined>,
  inLane: ReadonlySet<string | undefined>,
): Spot | undefined {
  const area = ({ width, height }: Pane): number => width * height;
  const largestFirst = tabs.map(({ panes }) => panes.filter((pane) => !pane.sidebar).sort((a, b) => area(b) - area(a)));
  const halves = (pane: Pane | undefined, side: "right" | "below"): Spot | undefined =>
    pane && (side === "right" ? pane.width > 2 * LEAST.width : pane.height > 2 * LEAST.height)
      ? { pane, side }
      : undefined;

  const home = largestFirst.find((panes) => panes.some(({ id }) => id === parent)) ?? [];
  const column = home.filter(({ id }) => id !== parent);
  const isSolo = column.every(({ id }) => own.has(id));
  const beside = isSolo && (column.length === 0 ? halves(home[0], "right") : halves(column[0], "below"));
  if (beside) return beside;
  return largestFirst
    .filter((panes) => panes.length < SUBAGENTS_PER_TAB && panes.every(({ id }) => inLane.has(id)))
    .map(([largest]) => halves(largest, "below") ?? halves(largest, "right"))
    .find(Boolean);
}
