import type { Prompt } from "./witness.ts";

export type FaultName =
  | "kill-server"
  | "kill-supervisor"
  | "freeze"
  | "long-freeze"
  | "delete-runtime"
  | "clock-forwards"
  | "clock-backwards"
  | "full-disk"
  | "kill-tmux";

/** By the test's own clock, in milliseconds from its start. */
interface Span {
  from: number;
  to: number;
}

export interface Fault extends Span {
  name: FaultName;
}

/** Where a command's token is to turn up once. */
type Effect = { in: "board" } | { in: "prompt" | "report"; of: string } | { in: "launch" };

export interface Command extends Span {
  token: string;
  args: string[];
  effects: Effect[];
  /** It prints its agent's answer, which is the token. */
  answers?: boolean;
  /** Undefined if it never ended. */
  result?: { exitCode: number; stdout: string; stderr: string };
}

export interface History {
  commands: Command[];
  faults: Fault[];
  prompts: Prompt[];
  /** The agents that were there from the start. Any other was launched by a command. */
  residents: string[];
  board: string;
  /** The texts of the messages that RimZ had begun to type when their agent ended. Its one claim that is believed. */
  inDoubt: string[];
}

/** The time limit of each wait, run and subagent. */
export const LIMIT_MS = 20_000;
const TIMED_OUT = 124;

/** The other faults must not even show: a call is made again, and a wait goes on. */
function mayFail({ from, to }: Span, isTimeout: boolean, faults: Fault[]): boolean {
  return faults.some(
    (fault) =>
      fault.from <= to &&
      from <= fault.to &&
      (["full-disk", "kill-tmux", "long-freeze"].includes(fault.name) ||
        (fault.name === "clock-forwards" && isTimeout)),
  );
}

function count({ prompts, residents, board }: History, token: string, effect: Effect): number {
  const isThere = ({ agent }: Prompt) => ("of" in effect ? agent === effect.of : !residents.includes(agent));
  const texts = effect.in === "board" ? [board] : prompts.filter(isThere).map(({ text }) => text);
  return texts.join("\n").split(token).length - 1;
}

/** A known limit: where a full disk loses the end of a turn, the agent's next turn passes for the rest of that one. */
function isLaterAnswer({ token, effects: [effect], result, from, to }: Command, { faults, prompts }: History): boolean {
  const own = prompts.filter(({ agent }) => "of" in effect && agent === effect.of);
  const later = own.slice(own.findIndex(({ text }) => text.includes(token)) + 1);
  const wasFull = faults.some((fault) => fault.name === "full-disk" && fault.from <= to && from <= fault.to);
  return wasFull && later.some(({ text }) => text.includes(`[[say ${result.stdout.trim()}]]`));
}

function endingFault(command: Command, history: History): string | undefined {
  const { result, answers, token } = command;
  if (!result) return "never ended";
  const { exitCode, stdout, stderr } = result;
  if (exitCode === 0) {
    const isTrue = !answers || stdout.trim() === token || isLaterAnswer(command, history);
    return isTrue ? undefined : `gave a wrong answer: ${stdout}`;
  }
  if (stderr.trim() === "" || /bug in RimZ|^\s+at /m.test(stderr)) return `failed with no clear error: ${stderr}`;
  return mayFail(command, exitCode === TIMED_OUT, history.faults)
    ? undefined
    : `failed for no reason, with ${exitCode}: ${stderr}`;
}

/** How a subagent ended, if its parent was told that it did not complete. */
function reportedFailure({ prompts }: History, { token, effects }: Command): string | undefined {
  if (!effects.some((effect) => effect.in === "report")) return undefined;
  const rows = prompts.flatMap(({ text }) => text.split("\n"));
  return rows.find((row) => row.startsWith("- @") && row.includes(token) && !/^\S+ \S+ completed/.test(row));
}

/** What docs/recovery.md says does not outlive tmux. */
function wentWithTmux({ token, args, from, to }: Command, effect: Effect, { faults, inDoubt }: History): boolean {
  const isKilled = (until: number) => faults.some((it) => it.name === "kill-tmux" && it.from <= until && from <= it.to);
  if (effect.in === "board") return false;
  if (args[0] === "subagents") return isKilled(to + LIMIT_MS);
  // A flip wakes no owner that is away. That one is told to reread the board when it returns.
  return (args[1] === "flip" && isKilled(to)) || (isKilled(Infinity) && inDoubt.some((text) => text.includes(token)));
}

/** Every promise that was broken. A command that failed may have had its effects or not, but never twice. */
export function judge(history: History): string[] {
  return history.commands.flatMap((command) => {
    const { token, effects, result, args, from } = command;
    const failure = reportedFailure(history, command);
    const problems = effects.map((effect) => {
      const times = count(history, token, effect);
      if (times > 1) return `happened ${times} times (${effect.in})`;
      return times === 0 && result?.exitCode === 0 && !failure && !wentWithTmux(command, effect, history)
        ? `was acknowledged and lost (${effect.in})`
        : undefined;
    });
    if (failure && !mayFail({ from, to: command.to + LIMIT_MS }, /timed.out/.test(failure), history.faults))
      problems.push(`failed for no reason: ${failure}`);
    const isFor = (agent: string) => effects.some((effect) => "of" in effect && effect.of === agent);
    if (history.residents.some((of) => !isFor(of) && count(history, token, { in: "prompt", of }) > 0))
      problems.push("reached the wrong agent");
    return [endingFault(command, history), ...problems]
      .filter(Boolean)
      .map((problem) => `${(from / 1000).toFixed(1)} s: \`rimz ${args.join(" ")}\` ${problem}`);
  });
}
