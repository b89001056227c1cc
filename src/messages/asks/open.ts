import type { Decision } from "../../adapters/dialog.ts";
import type { Question } from "../../adapters/events.ts";
import { adapterFor } from "../../adapters/registry.ts";
import { askId, type OpenAsk } from "../../fleet/activity.ts";
import type { Agent } from "../../fleet/agent.ts";
import { entryOf } from "../../fleet/ledger.ts";

export interface Asking {
  id: string;
  agent: Agent;
  ask: OpenAsk;
}

/** Oldest first. An agent that waits and has not said for what has one, of which only that is known. */
export function openAsks(agent: Agent | undefined): Asking[] {
  if (!agent?.verdict.ask || agent.ended) return [];
  const { asks, ledger } = agent.activity;
  const open = asks.length === 0 ? [agent.verdict.ask] : asks.filter((ask) => !entryOf(ledger, ask)?.closed);
  return open.map((ask) => ({ id: askId(agent.id, ask), agent, ask }));
}

export function decisionsOf(agent: Agent, kind: OpenAsk["kind"]): readonly Decision[] {
  return (kind !== "question" && adapterFor(agent.kind)?.dialogs?.decisions[kind]) || [];
}

/** A permission or a plan reads as one question, whose options are the decisions that we can deliver. */
export function questionsOf({ agent, ask }: Asking): Question[] {
  if (ask.kind === "question") return ask.questions ?? [];
  const question = ask.kind === "plan" ? "Go ahead with this plan?" : "Allow this?";
  return [{ question, multiSelect: false, options: [...decisionsOf(agent, ask.kind)] }];
}

/** An agent's level can say that it waits a moment before its hook says for what. */
export function isDescribed({ agent }: Asking): boolean {
  return agent.activity.asks.length > 0;
}

export function isPaneOnly(asking: Asking): boolean {
  return !adapterFor(asking.agent.kind)?.dialogs || asking.ask.isAsync === true || questionsOf(asking).length === 0;
}

export function askJson(asking: Asking, handle: string, channel: string) {
  const { id, agent, ask } = asking;
  const { said, turn, children } = agent.activity;
  const child = children.find((child) => child.id === ask.child);
  const name = ask.child && (child?.task ?? child?.role ?? ask.child);
  const isContext = !ask.child && said && turn && said.at >= turn.started.at;
  return {
    ask_id: id,
    agent: { handle, kind: agent.kind, channel, ...(name && { name }) },
    kind: ask.kind === "plan" ? ("plan_approval" as const) : ask.kind,
    delivery: ask.isAsync ? ("async" as const) : ("blocking" as const),
    since: new Date(ask.asked.at).toISOString(),
    detail: ask.whole ?? ask.text,
    ...(isContext && { context: said.text }),
    pane_only: isPaneOnly(asking),
    questions: questionsOf(asking).map(({ question, multiSelect, options }) => ({
      question,
      multi_select: multiSelect,
      // No option that we offer grants anything lasting.
      options: options.map(({ label, description = null }) => ({
        label,
        description,
        mutates_trust: false,
        caution: null,
      })),
    })),
  };
}

export type AskJson = ReturnType<typeof askJson>;
