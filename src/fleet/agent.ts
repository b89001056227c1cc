import type { AgentEvent, Details } from "../adapters/events.ts";
import type { Mode } from "../adapters/launch.ts";
import type { Overrides } from "../definitions/settings.ts";
import type { ProcessInfo } from "../os/process-table.ts";
import { type Activity, type Evidence, newActivity, nextActivity } from "./activity.ts";
import { judge, type Status, type Verdict } from "./status.ts";

interface Launch {
  /** Shared by the agents of one launch, and by those that follow them. */
  id: string;
  index: number;
  /** How many agents launched one another to get here. */
  depth: number;
  prompted?: boolean;
  /** Set for a supervised run and a subagent. */
  isRun?: boolean;
  /** Tells the launches of one layout from those of another. */
  lineup?: string;
  /** With `overrides`, what it is started from again. */
  cell?: string;
  overrides?: Overrides;
  /** It is kept to its mode by more than the mode's own flags. */
  held?: boolean | undefined;
  /** The subagents that its profile allows. Absent, any. */
  subagents?: string[] | undefined;
}

/** What is known of an agent when it is launched or found. */
export interface Arrival {
  kind: string;
  cwd: string;
  /** The multiplexer server whose pane it is in. */
  muxInstance: string;
  pane?: string | undefined;
  process?: Pick<ProcessInfo, "pid" | "start" | "group"> | undefined;
  name?: string | undefined;
  role?: string | undefined;
  /** The definition that it was launched from. A seat's is `TEAM.ROLE`. */
  profile?: string | undefined;
  /** The members of one launch share a `cohort`, which outlives a restart and a resume. `checkout` has their board. */
  team?: { name: string; cohort: string; checkout: string } | undefined;
  /** The agent whose place and pet name it takes. In a restart that one ends a moment after this one arrives. */
  follows?: string | undefined;
  session?: string | undefined;
  firstPrompt?: string | undefined;
  mode?: Mode | undefined;
  /** A lane that was asked for, and not derived from the directory. */
  lane?: string | undefined;
  channel?: boolean | undefined;
  description?: string | undefined;
  /** Only for an agent that we launched. */
  launch?: Launch | undefined;
  /** The agent whose `rimz subagents` launched it. */
  parent?: string | undefined;
  statusDirectory?: string | undefined;
  /** Whether it has hooks of ours, as far as its settings tell. */
  hooked: boolean;
  details?: Details;
}

export interface Agent extends Arrival {
  id: string;
  petName: string;
  /** The 2 of `@codex-2`. */
  ordinal: number;
  registeredAt: number;
  /** The one process whose reports are this agent's. Agents that it runs as tools have others. */
  reporter?: number | undefined;
  reported: boolean;
  /** Set once its conversation runs in a background process, which is then the reporter. */
  job?: { id: string; label?: string } | undefined;
  /** The one that `/clear` or a resume left, whose late reports are ignored. */
  leftSession?: string | undefined;
  sessionChangedAt?: number;
  /** The start of the session id that its pane's title shows. */
  titleSession?: string | undefined;
  transcript?: string | undefined;
  details: Details;
  contextAt: number;
  activity: Activity;
  verdict: Verdict;
  since: number;
  /** Time spent working, up to `since`. */
  activeMs: number;
  /** When it last entered a status that the user should see, and when they last looked. */
  raisedAt: number;
  readAt: number;
  /** What higher features still owe it or expect of it, counted by kind, such as `message`. */
  holds?: Record<string, number>;
  ended?: Evidence | undefined;
}

const RAISING: readonly Status[] = ["waiting", "failed", "paused", "success"];
const MAX_PROMPT_LENGTH = 400;
/** What stands before the words of a prompt that came as a message. */
const WRAPPING = /^\s*(<pasted_content[^>]*>\s*)?(Type: \w+\nFrom: .*\nContent:\n?)?/;

export function newAgent(arrival: Arrival, identity: Pick<Agent, "id" | "petName" | "ordinal">, at: number): Agent {
  const times = { registeredAt: at, since: at, activeMs: 0, contextAt: 0, raisedAt: 0, readAt: 0 };
  const activity = { ...newActivity(at), startingSince: arrival.launch && at };
  return {
    details: {},
    ...arrival,
    ...identity,
    ...times,
    reported: false,
    activity,
    verdict: judge(activity, at),
  };
}

export function contextTokens({ details: { context } }: Agent): number {
  return context ? context.input + context.cacheRead + context.cacheWrite + context.output : 0;
}

export function nextAgent(agent: Agent, event: AgentEvent): Agent {
  if (event.type === "described") {
    const described = describe(agent, event.details, event.at);
    if (agent.activity.startingSince === undefined) return described;
    return rejudge({ ...described, activity: { ...agent.activity, startingSince: undefined } }, event.at);
  }
  const prompt =
    event.type === "turn_started"
      ? (event.task ?? event.prompt)
          ?.slice(0, 2 * MAX_PROMPT_LENGTH)
          .replace(WRAPPING, "")
          .slice(0, MAX_PROMPT_LENGTH)
      : undefined;
  const activity = nextActivity(agent.activity, event);
  // A late event must not turn the clock back to before a status that the clock has set.
  const now = Math.max(activity.lastAt, agent.since);
  return rejudge({ ...agent, activity, firstPrompt: agent.firstPrompt ?? prompt }, now);
}

export function rejudge(agent: Agent, now: number): Agent {
  const verdict = judge(agent.activity, now);
  if (verdict.status === agent.verdict.status) return { ...agent, verdict };
  const activeMs = agent.activeMs + (agent.verdict.status === "running" ? Math.max(0, now - agent.since) : 0);
  return { ...agent, verdict, since: now, activeMs, raisedAt: RAISING.includes(verdict.status) ? now : agent.raisedAt };
}

/** After `/clear`, a resume or a fork: the same agent in another conversation. */
export function changeSession(agent: Agent, session: string | undefined, at: number): Agent {
  const { level, rested } = agent.activity;
  const { model, modelLabel, effort, window } = agent.details;
  const fresh = {
    session,
    leftSession: agent.session ?? agent.leftSession,
    sessionChangedAt: at,
    transcript: undefined,
    firstPrompt: undefined,
    details: { model, modelLabel, effort, window },
    contextAt: 0,
    activity: { ...newActivity(at), level, rested },
  };
  return rejudge({ ...agent, ...fresh }, at);
}

function describe(agent: Agent, reported: Details, at: number): Agent {
  // The transcript is read a little late, and must not put back the context from before a compaction.
  const hasContext = reported.context !== undefined && at >= agent.contextAt;
  const changes = Object.entries(reported).filter(
    ([key, value]) =>
      value !== undefined && (key === "context" ? hasContext : value !== agent.details[key as keyof Details]),
  );
  if (changes.length === 0) return agent;
  // The statusline's id can carry a suffix such as `[1m]` that the hooks' lacks.
  const sameModel = reported.model === undefined || agent.details.model?.startsWith(reported.model);
  const details = {
    ...agent.details,
    ...(!sameModel && { modelLabel: reported.modelLabel }),
    ...Object.fromEntries(changes),
  };
  return { ...agent, details, contextAt: hasContext ? at : agent.contextAt };
}
