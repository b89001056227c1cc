import { adapterFor } from "../adapters/registry.ts";
import type { Config } from "../config/keys.ts";
import type { Evidence, OpenAsk } from "../fleet/activity.ts";
import { type Agent, contextTokens } from "../fleet/agent.ts";
import { isWorking } from "../fleet/children.ts";
import type { Place } from "../fleet/places.ts";
import type { Status } from "../fleet/status.ts";
import type { IdleStop } from "../runs/idle-stops.ts";
import { noticeGist } from "../teams/notice-gist.ts";
import { formatAge } from "../term/format.ts";
import type { Pipeline } from "./cohort.ts";
import { type Subagent, totalCost } from "./subagents.ts";

/** All that lists and the sidebar show of one agent. */
export interface Card {
  agent: Agent;
  place: Place;
  lane: string;
  /** The agent's own, unless a guard has tripped. */
  status: Status;
  since: number;
  /** Why an agent that has not failed is shown so. Derived, so that it clears with its cause. */
  guard: Evidence | undefined;
  unread: boolean;
  /** The length of a run of identical tool calls that is long enough to mention. */
  repeats: number | undefined;
  /** False while nothing at all tells us its status. */
  tracked: boolean;
  /** What the user can do to get the whole of its status. */
  tip: string | undefined;
  /** When the stall guard would trip. */
  staleAt: number;
  subagents: readonly Subagent[];
  /** The first of those that waits for the user. */
  asking: Agent | undefined;
  /** With its subagents'. */
  costUsd: number | undefined;
  idleStop: IdleStop | undefined;
  /** Of a member whose team's board has a stage. */
  pipeline: Pipeline | undefined;
}

/** What other features know of an agent. */
interface Ties extends Partial<Pick<Card, "subagents" | "idleStop" | "pipeline">> {
  /** For the owner of an open stage: since when its whole team has been at rest. */
  teamQuietSince?: number | undefined;
}

export function makeCard(agent: Agent, place: Place, config: Config, now: number, ties: Ties = {}): Card {
  const { subagents = [], idleStop, pipeline, teamQuietSince = Infinity } = ties;
  const delegates = agent.activity.children.some(isWorking) || subagents.some(({ status }) => status === "running");
  const asking = subagents.find(({ status }) => status === "waiting")?.agent;
  const { verdict, activity } = agent;
  const running = verdict.status === "running" && !agent.ended;
  const quietMs = config["agents.attention.stalled_after_secs"] * 1000;
  const stallsAt = running && !delegates && !asking ? activity.lastAt + quietMs : Infinity;
  const teamStallsAt = teamQuietSince + quietMs;
  const repeat = running ? activity.repeat : undefined;
  let guard: Evidence | undefined;
  if (repeat && repeat.count >= config["agents.attention.tool_repeat_attention_after"]) {
    guard = { source: "hook", cause: `loop: ${repeat.tool} ×${repeat.count}`, at: repeat.at };
  } else if (now >= stallsAt) {
    guard = { source: "clock", cause: `stalled: silent for ${formatAge(now - activity.lastAt)}`, at: stallsAt };
  } else if (now >= teamStallsAt) {
    const cause = `stage ${pipeline?.progress.stage.name}: nothing running ${formatAge(now - teamQuietSince)}`;
    guard = { source: "clock", cause, at: teamStallsAt };
  }
  return {
    agent,
    place,
    lane: agent.lane ?? place.lane,
    status: guard ? "failed" : verdict.status,
    since: guard?.at ?? agent.since,
    guard,
    unread: Math.max(agent.raisedAt, guard?.at ?? 0) > agent.readAt,
    repeats: repeat && repeat.count >= config["agents.attention.tool_repeat_warn_after"] ? repeat.count : undefined,
    tracked: agent.hooked || agent.reported || activity.level !== undefined,
    tip: tipFor(agent),
    staleAt: guard ? Infinity : Math.min(stallsAt, teamStallsAt),
    subagents,
    asking,
    costUsd: totalCost(agent, subagents),
    idleStop,
    pipeline,
  };
}

function tipFor({ kind, reported, hooked, activity }: Agent): string | undefined {
  if (reported) return undefined;
  if (!hooked) return `rimz hooks install ${kind}`;
  // A whole turn went by without a report, so the agent skips the hooks that it has.
  const missed = activity.turn && activity.rested && activity.rested.at > activity.turn.started.at;
  return missed ? adapterFor(kind)?.silentHooksTip : undefined;
}

export function needsUser({ status, asking }: Card): boolean {
  return status === "waiting" || status === "failed" || asking !== undefined;
}

/** As it is counted: a subagent that waits makes its parent wait. */
export function shownStatus({ status, asking }: Card): Status {
  return asking ? "waiting" : status;
}

/** Where to go for a card: to its subagent, if only that needs the user. */
export function paneOf({ agent, status, asking }: Card): string | undefined {
  return (status !== "waiting" && asking?.pane) || agent.pane;
}

/** The role, else the name, else the kind. */
export function labelOf({ role, name, kind }: Agent): string {
  return role ?? name ?? kind;
}

export function modelLabel({ details }: Agent): string | undefined {
  return details.modelLabel ?? details.model;
}

/** Undefined until the size of the window is known. */
export function contextPercent(agent: Agent): number | undefined {
  const { window } = agent.details;
  return window ? Math.min(100, Math.round((1000 * contextTokens(agent)) / window) / 10) : undefined;
}

const SEVERITIES = [
  { name: "red", percent: 90, tokens: 384_000 },
  { name: "amber", percent: 80, tokens: 256_000 },
  { name: "yellow", percent: 70, tokens: 192_000 },
  { name: "green", percent: 50, tokens: 128_000 },
] as const;

/** By share and by size, whichever is worse: a model with a huge window dulls long before that is full. */
export function contextSeverity(agent: Agent): (typeof SEVERITIES)[number]["name"] | "calm" {
  const [percent, tokens] = [contextPercent(agent) ?? 0, contextTokens(agent)];
  return SEVERITIES.find((step) => percent >= step.percent || tokens >= step.tokens)?.name ?? "calm";
}

export function taskOf({ details, description, firstPrompt }: Agent): string | undefined {
  return details.title ?? description ?? noticeGist(firstPrompt ?? "") ?? firstPrompt;
}

/** What the agent needs the user for, or why it has stopped. */
export function reasonOf({ agent: { verdict }, guard, asking }: Card): string | undefined {
  if (verdict.ask) return askText(verdict.ask);
  if (asking?.verdict.ask) return `@${asking.petName}: ${askText(asking.verdict.ask)}`;
  return guard?.cause ?? verdict.error?.label;
}

function askText(ask: OpenAsk): string {
  if (ask.kind === "plan")
    return `Plan: ${ask.text.replace(/^\s*#+\s*(plan\b:?)?/i, "").trim() || "ready for approval"}`;
  return ask.text || "needs an answer";
}
