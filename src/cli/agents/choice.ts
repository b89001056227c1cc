import { createInterface } from "node:readline";
import { plainLine } from "../../term/sanitize.ts";

/** Enter takes `usual`, and a first letter is enough. Undefined for any other word, Ctrl-C or the end of the input. */
export async function choose<const Choice extends string>(
  question: string,
  choices: readonly Choice[],
  usual: Choice,
): Promise<Choice | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await new Promise<string | undefined>((resolve) => {
    terminal.on("close", () => resolve(undefined)).on("SIGINT", () => resolve(undefined));
    terminal.question(`${plainLine(question)} (${choices.join("/")}) [${usual}] `, resolve);
  });
  terminal.close();
  const word = typed?.trim().toLowerCase();
  if (word === undefined) process.stderr.write("\n");
  return word === "" ? usual : choices.find((choice) => choice === word || choice[0] === word);
}
