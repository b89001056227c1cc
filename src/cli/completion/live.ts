import type { CardJson } from "../../cards/json.ts";
import { rimzHome } from "../../os/paths.ts";
import { findStateDirectory } from "../../room/record.ts";
import { peekAgents } from "../room/peek.ts";
import type { Candidate } from "./shells.ts";
import type { Asker } from "./sources.ts";
import { workspaceOf } from "./workspace.ts";

/** The shell takes no keys meanwhile. */
const PATIENCE_MS = 1000;

export async function handles(asker: Asker): Promise<Candidate[]> {
  const agents = await liveAgents(asker);
  const named = agents.map(({ handle, kind, status, description }) => ({
    value: handle,
    help: `${kind}, ${status}${description ? `: ${description}` : ""}`,
  }));
  if (!/^@./.test(asker.typed) || named.some(({ value }) => value.startsWith(asker.typed))) return named;
  // The longer spellings, for one who has begun such a one.
  return [
    ...agents.map(({ handle, name, placement }) => ({
      value: asker.typed.includes("#") ? `${handle.split("#")[0]}#${placement.channel}` : `@${name}`,
    })),
    { value: "@all" },
  ];
}

export async function lanes(asker: Asker): Promise<Candidate[]> {
  return (await liveAgents(asker)).map(({ placement }) => ({ value: placement.channel }));
}

/** `TEAM#LANE`, for each team that is seated. */
export async function cohorts(asker: Asker): Promise<Candidate[]> {
  const agents = await liveAgents(asker);
  return agents.flatMap(({ team, placement }) => (team ? { value: `${team}#${placement.channel}` } : []));
}

async function liveAgents(asker: Asker): Promise<CardJson[]> {
  const { state, record } = findStateDirectory(rimzHome(asker.env), workspaceOf(asker));
  return (record && (await peekAgents(state, asker, PATIENCE_MS))) ?? [];
}
