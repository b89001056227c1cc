import { confirm, isCancel } from "@clack/prompts";
import { plainLine } from "../../term/sanitize.ts";

/** Longer than the gap between a `y` and the Enter that habit adds to it. */
const TYPE_AHEAD_MS = 400;

/** Enter agrees. Ctrl-C and the end of the input do not. */
export async function agrees(message: string): Promise<boolean> {
  return (await ask(message, true)) === true;
}

/** Keys meant for an earlier question say nothing. Undefined on Ctrl-C or the end of the input. */
export async function consents(message: string, initialValue = false): Promise<boolean | undefined> {
  const { stdin } = process;
  const drop = (): void => {};
  if (stdin.readableEnded) return undefined;
  stdin.setRawMode(true).on("data", drop).resume();
  await Bun.sleep(TYPE_AHEAD_MS);
  stdin.off("data", drop).pause();
  return stdin.readableEnded ? undefined : ask(message, initialValue);
}

/** Undefined on Ctrl-C or the end of the input. */
export async function ask(message: string, initialValue: boolean): Promise<boolean | undefined> {
  const ended = new AbortController();
  // The prompt itself would wait for ever after Ctrl-D.
  const onKey = (key: string | undefined): void => {
    if (key === "\x04") ended.abort();
  };
  const onEnd = (): void => ended.abort();
  process.stdin.on("keypress", onKey).on("end", onEnd);
  try {
    const options = { message: plainLine(message), initialValue, output: process.stderr, signal: ended.signal };
    const answer = await confirm(options);
    return isCancel(answer) || ended.signal.aborted ? undefined : answer;
  } finally {
    process.stdin.off("keypress", onKey).off("end", onEnd);
  }
}
