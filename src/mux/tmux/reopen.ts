import type { FormerTab, PaneSpec } from "../multiplexer.ts";
import { literal } from "./syntax.ts";

export interface Hands {
  send(...words: string[]): Promise<string[]>;
  spawn(command: string[], spec: Partial<PaneSpec>): Promise<string>;
}

/** An empty command makes a pane with no process. */
const PLACEHOLDER = { argv: [""] };

/** The panes of a layout such as `b25d,80x24,0,0{40x24,0,0,1,39x24,41,0,2}`, in the order in which tmux fills it. */
export function panesIn(shape: string): string[] {
  return Array.from(shape.matchAll(/\d+x\d+,\d+,\d+,(\d+)(?=[,\]}]|$)/g), ([, id]) => `%${id}`);
}

export async function reopenTab({ send, spawn }: Hands, session: string, tab: FormerTab) {
  const { name, shape, cells } = tab;
  const at = cells.findIndex(Boolean);
  const open = ["new-window", "-d", "-t", `${session}:`, ...(name === undefined ? [] : ["-n", literal(name)])];
  const anchor = await spawn(open, cells[at] ?? {});
  const add = (spec: PaneSpec | undefined, side: string[]): Promise<string | undefined> => {
    const pane = spawn(["split-window", "-d", ...side, "-t", anchor], spec ?? PLACEHOLDER);
    // So that the next one finds room.
    send("select-layout", "-t", anchor, "tiled").catch(() => {});
    return pane.catch(() => undefined);
  };
  // In one burst. Each new pane goes right next to the anchor, so those after it are made from the last one back.
  const before = cells.slice(0, at).map((spec) => add(spec, ["-b"]));
  const after = cells
    .slice(at + 1)
    .toReversed()
    .map((spec) => add(spec, []));
  const shaped = shape && send("select-layout", "-t", anchor, shape).catch(() => {});
  const panes = await Promise.all([...before, anchor, ...after.toReversed()]);
  await shaped;
  // tmux can lay a shape out only with all its cells, and gives a closed one's space to its neighbour.
  for (const [index, pane] of panes.entries()) if (pane && !cells[index]) await send("kill-pane", "-t", pane);
  return panes.map((pane, index) => cells[index] && pane);
}
