import { formatCount, plural } from "../term/format.ts";
import { plainLine } from "../term/sanitize.ts";
import { formatSpan, type Run } from "./run.ts";

export interface Result {
  run: Run;
  answer: string | null;
  /** The file that holds the answer. */
  path: string;
}

const CHARACTERS_PER_TOKEN = 4;
const MAX_REASON_LENGTH = 200;

/** A fleet report points to the answers and never holds them, so that its reader chooses what enters its context. */
export function reportOf(results: readonly Result[]): { type: string; text: string } {
  const areChildren = results.every(({ run }) => run.type === "subagent");
  const noun = areChildren ? "subagent" : "agent";
  const heading = results.length === 1 ? `Your ${noun} settled:` : `All ${plural(results.length, noun)} settled:`;
  return {
    type: areChildren ? "SUBAGENT_REPORT" : "AGENT_REPORT",
    text: [heading, ...results.map(resultRow)].join("\n"),
  };
}

type Told = Omit<Result, "run"> & { run: Pick<Run, "name" | "status" | "startedAt" | "endedAt" | "error" | "task"> };

export function resultRow({ run, answer, path }: Told): string {
  const { name, status, startedAt, endedAt = startedAt, error, task } = run;
  const isWhole = status === "completed";
  const outcome = `${status.replace("_", " ")} ${isWhole ? "in" : "after"} ${formatSpan(endedAt - startedAt)}`;
  const reason = error && status !== "timed_out" ? `; ${plainLine(error.slice(0, MAX_REASON_LENGTH))}` : "";
  const response = answer ? `${isWhole ? "" : "partial "}response: ${path} (${sizeOf(answer)})` : "no response";
  return `- @${name}: ${outcome}${reason}, task: ${JSON.stringify(task)}, ${response}`;
}

function sizeOf(answer: string): string {
  const tokens = formatCount(Math.ceil(answer.length / CHARACTERS_PER_TOKEN));
  return `~${tokens} tokens, ${plural(answer.split("\n").length, "line")}`;
}
