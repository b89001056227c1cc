import type { CardJson } from "../../cards/json.ts";
import { readText } from "../../os/files.ts";
import { roomPaths } from "../../room/paths.ts";
import { attemptCall } from "../../rpc/client.ts";
import type { Context } from "../context.ts";

/** Older than any build, so that no server makes way for it. */
const ONLOOKER = { build: { version: "0.0.0", builtAt: 0 }, executable: "" };

/** A room's live agents, if its server runs and answers in time. It never starts or replaces one. */
export async function peekAgents(
  state: string,
  { env, cwd }: Pick<Context, "env" | "cwd">,
  patienceMs: number,
): Promise<CardJson[] | undefined> {
  const socket = readText(roomPaths(state).address);
  if (!socket) return undefined;
  const caller = { pid: process.pid, cwd, env };
  const request = { id: `${process.pid}-${Math.random()}`, method: "agents.list", params: { all: true }, caller };
  const attempt = await attemptCall(socket, ONLOOKER, request, patienceMs);
  if (attempt.outcome !== "answered" || !("result" in attempt.response)) return undefined;
  return (attempt.response.result as { agents: CardJson[] }).agents;
}
