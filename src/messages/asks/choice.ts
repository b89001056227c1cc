import * as v from "valibot";
import type { Reply } from "../../adapters/dialog.ts";
import type { Question } from "../../adapters/events.ts";
import { UserError } from "../../os/errors.ts";
import { plural } from "../../term/format.ts";
import { plainLine, plainText } from "../../term/sanitize.ts";

const MAX_TEXT_LENGTH = 4000;

const Pick = v.union([v.number(), v.string()]);
const Entry = v.strictObject({ pick: v.optional(v.union([v.array(Pick), Pick])), text: v.optional(v.string()) });

/** An answer as the command line gave it: one of the three. */
export const Given = v.object({
  selectors: v.array(v.string()),
  text: v.optional(v.string()),
  json: v.optional(v.string()),
});
export type Given = v.InferOutput<typeof Given>;

/** Checks an answer against the questions. `takesText` is false for a permission or a plan. */
export function readReplies(questions: readonly Question[], given: Given, takesText: boolean): Reply[] {
  const refuse = (message: string): never => {
    throw new UserError("invalid_answer", message, { fix: listChoices(questions, takesText) });
  };
  const entries = entriesOf(questions, given, refuse);
  if (entries.length === 0) refuse("no answer was given");
  if (entries.length !== questions.length)
    refuse(`it asks ${plural(questions.length, "question")}, and ${plural(entries.length, "answer")} came`);
  return questions.map(({ options, multiSelect }, at) => {
    const { pick = [], text: written } = entries[at] ?? {};
    const picks = [pick].flat().map((selector) => {
      const index = optionIndex(options, String(selector));
      return index ?? refuse(`'${plainLine(String(selector)).slice(0, 60)}' names no one choice`);
    });
    const text = written?.replace(/\r\n?/g, "\n").trim();
    const count = picks.length + Number(text !== undefined);
    if (new Set(picks).size < picks.length) refuse("a choice is picked twice");
    if (text !== undefined && !takesText) refuse("this ask takes no text");
    if (count === 0 || text === "") refuse(`the answer to question ${at + 1} is empty`);
    if (count > 1 && !multiSelect) refuse(`question ${at + 1} takes one answer`);
    if (text && text.length > MAX_TEXT_LENGTH) refuse(`the text is over ${MAX_TEXT_LENGTH} characters`);
    if (text && plainText(text) !== text) refuse("the text holds control characters");
    return { picks: picks.sort((a, b) => a - b), text };
  });
}

/** One text for each question. */
export function describeReplies(questions: readonly Question[], replies: readonly Reply[]): string[] {
  return replies.map(({ picks, text }, at) =>
    [...picks.map((pick) => questions[at]?.options[pick]?.label), ...(text ? [text] : [])].join(", "),
  );
}

function entriesOf(
  questions: readonly Question[],
  { selectors, text, json }: Given,
  refuse: (message: string) => never,
): v.InferOutput<typeof Entry>[] {
  if (text !== undefined) return questions.length === 1 ? [{ text }] : refuse("--text answers one question only");
  if (json === undefined) {
    // A label may hold a comma.
    const isOne = (selector: string, at: number) => optionIndex(questions[at]?.options ?? [], selector) !== undefined;
    return selectors.map((selector, at) => ({ pick: isOne(selector, at) ? selector : selector.split(",") }));
  }
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), v.union([v.array(Entry), Entry])), json);
  if (parsed.success) return [parsed.output].flat();
  return refuse('the JSON must be a list with an object for each question, as in [{"pick":[2]},{"text":"…"}]');
}

function optionIndex(options: Question["options"], selector: string): number | undefined {
  const word = selector.trim();
  if (/^\d+$/.test(word)) return options[Number(word) - 1] && Number(word) - 1;
  const [index, ...others] = options.flatMap(({ label }, at) =>
    label.trim().toLowerCase() === word.toLowerCase() ? at : [],
  );
  return others.length === 0 ? index : undefined;
}

function listChoices(questions: readonly Question[], takesText: boolean): string {
  const lines = questions.map(({ question, options, multiSelect }) => {
    const choices = options.map(({ label }, at) => `${at + 1} ${plainLine(label)}`).join(", ");
    return `${plainLine(question)} ${choices}${multiSelect ? " (several, as in 1,2)" : ""}`;
  });
  const text =
    questions.length === 1 ? "for your own words, use --text" : "give one for each, or your own words by --json";
  return [...lines, ...(takesText ? [text] : [])].join("\n");
}
