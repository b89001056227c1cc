import { adapterFor, adapters } from "../adapters/registry.ts";
import type { Agent } from "../fleet/agent.ts";
import { storedAgents } from "../fleet/doctor.ts";
import type { Env } from "../os/paths.ts";
import { isRunning, lineage } from "../os/process.ts";
import { knownRooms } from "../room/record.ts";
import { readRoom } from "./stored-room.ts";

/** Whether an agent runs this process. It asks no server, since a stuck one is the reason for a reset. */
export function isAgentCaller(home: string, env: Env): boolean {
  if (env.RIMZ_AGENT_ID) return true;
  // A command that a shared daemon runs has the room of whoever started that daemon, or none.
  const hasSession = adapters.some(({ sessionIdVariable = "" }) => env[sessionIdVariable]);
  if (!hasSession && !env.RIMZ_WORKSPACE_ID) return false;
  const ancestors = new Set(lineage(process.pid).map(({ pid }) => pid));
  const isCaller = ({ kind, session, process, job, reporter = 0 }: Agent): boolean =>
    (session !== undefined && session === env[adapterFor(kind)?.sessionIdVariable ?? ""]) ||
    (job ? ancestors.has(reporter) : !!process && ancestors.has(process.pid) && isRunning(process));
  return knownRooms(home)
    .filter(({ record }) => hasSession || record.id === env.RIMZ_WORKSPACE_ID)
    .some(({ state }) => readRoom(state, storedAgents)?.some(isCaller));
}
