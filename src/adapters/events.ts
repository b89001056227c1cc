/** Where a fact came from. `agents show` prints it. */
export type Source = "hook" | "status file" | "title" | "transcript" | "process" | "launch" | "clock";

export interface Ask {
  kind: "permission" | "question" | "plan";
  text: string;
  options?: string[];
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
  | { type: "turn_started"; prompt?: string }
  | { type: "tool_started"; tool: string; call: string; edits?: boolean; child?: string }
  | { type: "tool_ended"; call: string; child?: string }
  /** `afterTurn` marks a dialog that opens once the turn is over, and that the agent's level does not show. */
  | { type: "asked"; ask: Ask; call?: string; child?: string; afterTurn?: boolean }
  /** `background` lists work that goes on, and that will wake the agent again. */
  | { type: "turn_ended"; background?: string[] }
  /** The record shows a final reply. That alone ends no turn, but says how one ended whose hook was lost. */
  | { type: "replied" }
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
