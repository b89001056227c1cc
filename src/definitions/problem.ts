import { type ConfigProblem, describeProblem } from "../config/problem.ts";
import { UserError } from "../os/errors.ts";

export interface Location {
  file: string;
  line: number | undefined;
}

/** Where a key, or an item below one, is written. With no key, where the definition starts. */
export type Locate = (...key: (string | number)[]) => Location;

/** Breaks the definition that it is about, and those that depend on that one. */
export class DefinitionError extends UserError {
  readonly problem: ConfigProblem;
  /** The mistake at the far end of a chain of dependants. */
  readonly root: DefinitionError;

  constructor({ file, line }: Location, message: string, fix: string, root?: DefinitionError) {
    const problem: ConfigProblem = { severity: "error", file, line, message, fix };
    super("failed", describeProblem(problem), { fix });
    this.problem = problem;
    this.root = root ?? this;
  }
}

export function attempt<Value>(work: () => Value): Value | DefinitionError {
  try {
    return work();
  } catch (error) {
    if (error instanceof DefinitionError) return error;
    throw error;
  }
}

export function orThrow<Value>(result: Value | DefinitionError): Value {
  if (result instanceof DefinitionError) throw result;
  return result;
}

/** Uses another definition. If that is broken, the failure names both the use and the mistake. */
export function dependOn<Value>(name: string, where: () => Location, use: () => Value): Value {
  const result = attempt(use);
  if (!(result instanceof DefinitionError)) return result;
  const { root } = result;
  throw new DefinitionError(where(), `needs ${name}, which is broken: ${root.message}`, root.fix, root);
}
