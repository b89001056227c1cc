import type { MessageJson } from "../src/messages/json.ts";
import type { RealAgent, RealRoom } from "../test/rig/real-room.ts";
import { until } from "../test/rig/wait.ts";
import { timed } from "./samples.ts";

export const REAL_KINDS = { claude: "Claude Code", codex: "Codex" };

/** On the clock that the server stamps its records with. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

export function ping(room: RealRoom): Promise<number> {
  return timed(() => room.ok(["ping"]));
}

/** Waits in this process, so that no command competes with what is being timed. */
export async function reachesModel(room: RealRoom, mark: string): Promise<void> {
  const has = () => room.model.prompts.some(({ text }) => text.includes(mark));
  await until(`${mark} to reach the model`, has, { timeout: 60_000, describe: () => room.describe() });
}

export function rests(agent: RealAgent): Promise<unknown> {
  return agent.where("rest", (card) => card.status === "success" && card.queued_messages === 0, 60_000);
}

/** The room's newest message, which must have been typed once and taken. */
export async function lastMessage(
  room: RealRoom,
): Promise<{ message: MessageJson; timeline: { method: string; at: string }[] }> {
  const [{ message_id }] = await room.json(["message", "list", "--limit", "1"]);
  const shown = await room.json(["message", "show", message_id]);
  const { status, attempts } = shown.message;
  if (status !== "delivered" || attempts !== 1)
    throw new Error(`${message_id} is ${status} after ${attempts} attempts`);
  return shown;
}
