import type { Mode } from "./launch.ts";

/** Where a fact came from. `agents show` prints it. */
export type Source = "hook" | "status file" | "title" | "transcript" | "process" | "launch" | "clock" | "command";

export interface Ask {
  kind: "permission" | "question" | "plan";
  text: string;
  /** All that is asked for, where `text` is only its gist. */
  whole?: string | undefined;
  /** What tells a permission's dialog from another's: the command, or else a name that the dialog shows. */
  subject?: { command: string } | { name: string };
  /** The agent works on while this question is shown. */
  isAsync?: boolean;
  /** Of a question, as the agent put it: one or several. */
  questions?: Question[];
}

export interface Question {
  question: string;
  multiSelect: boolean;
  options: { label: string; description?: string | undefined }[];
}

export interface TurnError {
  /** The first three pass by themselves, so they pause an agent instead of failing it. */
  class: "rate_limit" | "overload" | "connection" | "error";
  label: string;
}

interface ContextUse {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** What an agent says about itself, apart from its status. A field that is left out keeps its value. */
export interface Details {
  model?: string;
  modelLabel?: string;
  /** Null when the agent uses its default. */
  effort?: string | null;
  title?: string;
  /** The mode that it is in now, which its user can change. */
  mode?: Mode | undefined;
  window?: number;
  /** Null when the agent has nothing in its window yet. */
  context?: ContextUse | null;
  costUsd?: number;
}

/**
 * An agent's own standing word on what it is doing, which fills the gaps that its hooks leave.
 * `dialog` may be one that the user opened. `rest` covers the agent's children too; `ready` says nothing of them.
 */
export type Level = "busy" | "waiting" | "dialog" | "ready" | "rest";

/** What adapters make of everything that agents report. `child` names a subagent of the agent's own. */
export type Fact =
  /** `task` is what a card shows of the prompt, where that is not all of it. */
  | { type: "turn_started"; prompt?: string; task?: string }
  /** The transcript shows a prompt. That starts no turn, but is a receipt where the hook was lost. */
  | { type: "prompt_recorded"; prompt: string }
  | { type: "tool_started"; tool: string; call: string; edits?: boolean; child?: string }
  | { type: "tool_ended"; call: string; child?: string }
  /** `afterTurn` marks a dialog that opens once the turn is over, and that the agent's level does not show. */
  | { type: "asked"; ask: Ask; call?: string; child?: string; afterTurn?: boolean }
  /** What was chosen, one text for each question; for a permission or a plan, the decision. It changes no state. */
  | { type: "answered"; answers: string[]; call?: string; child?: string }
  /** The dialog that opened after the turn is gone. */
  | { type: "dismissed" }
  /**
   * `background` lists work that goes on, and that will wake the agent again.
   * `final` is from an agent that reports each prompt as it is queued, so that none can follow unannounced.
   */
  | { type: "turn_ended"; background?: string[]; reply?: string; final?: boolean }
  /** The record shows a final reply. That alone ends no turn, but says how one ended whose hook was lost. */
  | { type: "replied"; reply?: string }
  /** One message of the agent's, from its record. Read again after a restart, it comes again with the same time. */
  | { type: "said"; text: string }
  | { type: "turn_failed"; error: TurnError }
  | { type: "turn_interrupted" }
  | { type: "compaction_started" }
  | { type: "compaction_ended" }
  | { type: "child_started"; child: string; role?: string; task?: string; model?: string; transcript?: string }
  | { type: "child_described"; child: string; task?: string; model?: string }
  /** The task of the next child to start. */
  | { type: "delegated"; task: string }
  | { type: "child_ended"; child: string }
  | { type: "level"; level: Level | undefined; reason?: string }
  | { type: "described"; details: Details };

export type AgentEvent = Fact & { at: number; source: Source };
