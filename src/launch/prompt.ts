import { UserError } from "../os/errors.ts";

/** Leaves room beneath the 128 KiB that Linux allows one argument. */
export const MAX_PROMPT_BYTES = 122_880;

export function promptTooLong(): UserError {
  return new UserError("failed", `the prompt is over the limit of ${MAX_PROMPT_BYTES} bytes`, {
    fix: "save it in a file, and ask the agent to read that",
  });
}
