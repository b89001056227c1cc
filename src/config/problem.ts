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
