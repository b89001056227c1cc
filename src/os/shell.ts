import { quote } from "shlex";

/** One command line that a POSIX shell splits back into exactly these words. */
export function shellLine(words: readonly string[]): string {
  return words.map(quote).join(" ");
}
