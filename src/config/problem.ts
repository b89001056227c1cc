import { UserError } from "../os/errors.ts";

export interface ConfigProblem {
  severity: "error" | "warning";
  file: string;
  line: number | undefined;
  message: string;
  fix: string;
}

export function describeProblem({ file, line, message }: ConfigProblem): string {
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}

/** For commands that must not go on with defaults in place of what the user wrote. It names every error. */
export function refuseErrors(problems: readonly ConfigProblem[]): void {
  const errors = problems.filter((problem) => problem.severity === "error");
  const last = errors.pop();
  if (!last) return;
  const lines = [...errors.flatMap((problem) => [describeProblem(problem), problem.fix]), describeProblem(last)];
  throw new UserError("failed", lines.join("\n"), { fix: last.fix });
}
