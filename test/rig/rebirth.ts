import { isRunning } from "../../src/os/process.ts";
import { processTable } from "../../src/os/process-table.ts";
import type { TestRoom } from "./room.ts";
import { until } from "./wait.ts";

async function kill(pids: number[]): Promise<void> {
  const processes = pids.flatMap((pid) => processTable.info(pid) ?? []);
  for (const { pid } of processes) process.kill(pid, "SIGKILL");
  await until("them to end", () => !processes.some(isRunning), { every: 2 });
}

/** With their restart loops. */
export async function killServers(room: TestRoom): Promise<void> {
  const loops = room.processes().filter((pid) => processTable.argv(pid).includes("rimz-supervisor"));
  await kill([...loops, ...room.servers()]);
}

/** Kills tmux, and first our server unless that is to look on. The agents get a hang-up. */
export async function crash(room: TestRoom, { server = true } = {}): Promise<void> {
  const pid = Number(await room.tmux("display-message", "-p", "#{pid}"));
  if (server) await killServers(room);
  await kill([pid]);
}

/** Each tab's name without its mark, whether it is the current one, and its layout without the ids of its panes. */
export async function shapesOf(room: TestRoom): Promise<string[]> {
  const format = "#{?automatic-rename,,#{s/ [^a-z#]$//:window_name}} #{window_active} #{window_layout}";
  const rows = await room.tmux("list-windows", "-t", `=${room.session}:`, "-F", format);
  return rows.split("\n").map((row) => row.replace(/ \w{4},/, " ").replace(/(\d+x\d+,\d+,\d+),\d+/g, "$1"));
}
