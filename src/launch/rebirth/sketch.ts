import type { Agent } from "../../fleet/agent.ts";
import type { Pane, Tab } from "../../mux/multiplexer.ts";

/** A cell with no `agent` is a sidebar, or comes back as a shell: no other program is ever run again unasked. */
interface CellSketch extends Pick<Pane, "cwd" | "sidebar" | "active"> {
  /** Its pet name, which stays the same through every resume. */
  agent?: string | undefined;
}

/** What is needed to open a tab again. */
export interface TabSketch extends Pick<Tab, "active" | "width"> {
  name?: string | undefined;
  shape?: string | undefined;
  cells: CellSketch[];
}

const STRAYS_PER_TAB = 6;

export function sketchOf(tabs: readonly Tab[], agents: readonly Agent[]): TabSketch[] {
  const byPane = new Map(agents.map(({ pane, petName }) => [pane, petName]));
  return tabs.map(({ name, mark, automaticName, shape, active, width, panes }) => {
    const cells = shape.panes.flatMap((id) => panes.find((pane) => pane.id === id) ?? []);
    const given = mark && name.endsWith(` ${mark}`) ? name.slice(0, -mark.length - 1) : name;
    return {
      ...{ name: automaticName ? undefined : given, shape: shape.text, active, width },
      cells: cells.map(({ id, cwd, sidebar, active }) => ({ cwd, sidebar, active, agent: byPane.get(id) })),
    };
  });
}

export function namesIn({ cells }: TabSketch): string[] {
  return cells.flatMap(({ agent }) => agent ?? []);
}

/** The tabs of an earlier session that still wait: some agent of theirs is parked, and none is back. */
export function waitingTabs(tabs: readonly TabSketch[], parked: readonly Agent[], live: readonly Agent[]) {
  const holds = (tab: TabSketch, agents: readonly Agent[]): boolean =>
    agents.some(({ petName }) => namesIn(tab).includes(petName));
  return tabs.filter((tab) => holds(tab, parked) && !holds(tab, live)).map((tab) => ({ ...tab, active: false }));
}

/**
 * The tabs to open for these agents. A tab whose agents all stay away is left out, and so is one plain shell, which
 * the new session has already. Agents that no tab knows get tabs by `groupOf`.
 */
export function tabsToReopen(
  sketch: readonly TabSketch[],
  agents: readonly Agent[],
  groupOf: (agent: Agent) => string,
) {
  const names = new Set(agents.map(({ petName }) => petName));
  const isPlain = ({ name, cells }: TabSketch): boolean =>
    name === undefined && cells.filter(({ sidebar }) => !sidebar).length === 1;
  const first = sketch.find((tab) => isPlain(tab) && namesIn(tab).length === 0);
  const known = sketch.filter((tab) =>
    namesIn(tab).length > 0
      ? namesIn(tab).some((name) => names.has(name))
      : tab !== first && tab.cells.some(({ sidebar }) => !sidebar),
  );
  const placed = new Set(known.flatMap(namesIn));
  const strays = Map.groupBy(
    agents.filter(({ petName }) => !placed.has(petName)),
    groupOf,
  );
  const added = [...strays].flatMap(([name, members]) =>
    Array.from(Map.groupBy(members, (_, index) => Math.floor(index / STRAYS_PER_TAB)).values(), (some): TabSketch => {
      const cells = some.map(({ cwd, petName }) => ({ cwd, sidebar: false, active: false, agent: petName }));
      return { name, active: false, width: 0, cells };
    }),
  );
  return [...known, ...added];
}
