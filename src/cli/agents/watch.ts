import { type Ending, exitCodeOf } from "../../os/errors.ts";
import { tilde } from "../../os/paths.ts";
import type { Outcome, Target } from "../../runs/outcome.ts";
import type { Cursor, StreamEvent } from "../../runs/wait-methods.ts";
import type { Client } from "../connect.ts";
import type { Context } from "../context.ts";

export interface Watched extends Target {
  /** As it was typed. */
  ref: string;
  name: string;
}

export interface Watch {
  deadline?: number | undefined;
  any?: boolean;
  /** Whether costs are wanted, which an agent reports a moment after its answer. */
  counted: boolean;
  stream?: { from: Cursor; show(event: StreamEvent): void } | undefined;
  show?(outcome: Outcome, target: Watched): void;
}

/** Blocks until the targets have ended or time is up, and gives the outcomes of those that did end, by agent. */
export async function watch(client: Client, targets: Watched[], options: Watch, { out }: Context) {
  const { deadline, any, counted, stream } = options;
  const outcomes = new Map<string, Outcome>();
  const blockers = new Map<string, string | undefined>();
  let cursor = stream?.from;
  for (let open = targets; open.length > 0; open = open.filter(({ agent }) => !outcomes.has(agent))) {
    const asked = open.map(({ agent, isRun }) => ({ agent, isRun, blocker: blockers.get(agent) }));
    const news = await client.wait("agents.wait", { targets: asked, deadline, counted, cursor });
    for (const event of news.stream?.events ?? []) stream?.show(event);
    cursor = news.stream?.cursor;
    for (const [index, { agent, ref }] of open.entries()) {
      const blocker = news.blockers[index] ?? undefined;
      if (blocker && blocker !== blockers.get(agent)) out.note(`${asTyped(ref)} ${blocker}`);
      blockers.set(agent, blocker);
    }
    for (const outcome of news.ended.slice(0, any ? 1 : undefined)) {
      if (outcomes.has(outcome.agent)) continue;
      outcomes.set(outcome.agent, outcome);
      options.show?.(outcome, open.find(({ agent }) => agent === outcome.agent) as Watched);
    }
    if (news.isLate || (any && outcomes.size > 0)) break;
  }
  return outcomes;
}

/** A bare name gets its `@`. The id of a run or a pane has none. */
function asTyped(ref: string): string {
  return /^(@|run_|\w+:)/.test(ref) ? ref : `@${ref}`;
}

export function inWords(status: Ending): string {
  return status.replace("_", " ");
}

/** Standard output gets an answer and nothing else. All about any other end goes to standard error. */
export function printOutcome(outcome: Outcome, ref: string, { out, env }: Context): void {
  const { status, answer, error, transcript, run } = outcome;
  if (status === "completed") {
    if (answer) out.print(answer);
    return;
  }
  out.note([
    `${asTyped(ref)} ${inWords(status)}${error ? `: ${error}` : ""}`,
    ...(answer ? ["its last words:", indented(answer)] : []),
    ...(run?.failure_tail
      ? [status === "verify_failed" ? "the check's output:" : "its pane:", indented(run.failure_tail)]
      : []),
    ...(transcript ? [`transcript: ${tilde(transcript, env)}`] : []),
  ]);
}

function indented(text: string): string {
  return text.replace(/^/gm, "  ");
}

export function eventJson({ at, ...event }: StreamEvent) {
  return { ...event, at: new Date(at).toISOString() };
}

export function endJson({ name, status, answer, error, run }: Outcome) {
  return {
    type: "end",
    status,
    exit: exitCodeOf(status),
    last_message: answer,
    error,
    name,
    run_id: run?.run_id ?? null,
  };
}
