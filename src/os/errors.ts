const EXIT = {
  failed: 1,
  usage: 2,
  invalid_answer: 3,
  unconfirmed: 4,
  verify_failed: 123,
  timed_out: 124,
  budget_exceeded: 125,
  canceled: 130,
} as const;

export type FailureKind = keyof typeof EXIT;

/** How something that was waited for ended: a run, or the turn that answers a message. */
export type Ending = "completed" | "failed" | "verify_failed" | "timed_out" | "budget_exceeded" | "canceled";

export function exitCodeOf(ending: Ending): number {
  return ending === "completed" ? 0 : EXIT[ending];
}

/** A failure that the user can mend. Anything else that is thrown is reported as our bug. */
export class UserError extends Error {
  readonly kind: FailureKind;
  readonly exitCode: number;
  readonly fix: string;

  constructor(kind: FailureKind, message: string, options: { fix: string; cause?: unknown }) {
    super(message, options);
    this.kind = kind;
    this.exitCode = EXIT[kind];
    this.fix = options.fix;
  }
}

/** The `ENOENT`-style code of a failed system call. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function usage(message: string, fix: string): UserError {
  return new UserError("usage", message, { fix });
}
