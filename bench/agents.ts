import type { CardJson } from "../src/cards/json.ts";
import type { TestRoom } from "../test/rig/room.ts";
import { until } from "../test/rig/wait.ts";

/** A full-screen terminal on a large monitor: the taller the sidebar, the more each paint costs. */
export const LARGE = { cols: 280, rows: 80 };

/** Opens tabs of two columns in the background, and gives all the room's agents once each is `ready`. */
export async function fillTabs(
  room: TestRoom,
  { kind = "scripted", tabs, each, prompt }: { kind?: string; tabs: number; each: number; prompt?: string },
  ready = (agent: CardJson): boolean => agent.session_id !== null,
): Promise<CardJson[]> {
  const column = (cells: number) => Array(cells).fill(kind).join("+");
  const layout = [column(Math.ceil(each / 2)), column(Math.floor(each / 2))].filter(Boolean).join(",");
  for (let tab = 0; tab < tabs; tab++) await room.ok(["agents", layout, ...(prompt ? [prompt] : []), "--bg"]);
  const look = async () => {
    const agents = await room.agents();
    return agents.every((agent) => agent.pid !== null && agent.status !== "ended" && ready(agent)) && agents;
  };
  const options = { timeout: 90_000, every: 250, describe: () => room.describe() };
  return (await until("the agents to start", look, options)) as CardJson[];
}

export async function toolCalls(room: TestRoom): Promise<number> {
  const counts = (await room.agents()).flatMap((agent) => Object.values(agent.stats.tool_calls));
  return counts.reduce((total, count) => total + count, 0);
}

export function expectCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`${found} ${what}, and not ${wanted}`);
}
