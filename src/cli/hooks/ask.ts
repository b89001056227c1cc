import { confirm } from "@clack/prompts";

/** Enter agrees. Ctrl-C and the end of the input do not. */
export async function agrees(message: string): Promise<boolean> {
  const ended = new AbortController();
  // The prompt itself would wait for ever after Ctrl-D.
  const onKey = (key: string | undefined): void => {
    if (key === "\x04") ended.abort();
  };
  const onEnd = (): void => ended.abort();
  process.stdin.on("keypress", onKey).on("end", onEnd);
  try {
    return (await confirm({ message, output: process.stderr, signal: ended.signal })) === true;
  } finally {
    process.stdin.off("keypress", onKey).off("end", onEnd);
  }
}
