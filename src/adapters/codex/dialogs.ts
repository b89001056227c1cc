import { type Dialog, type Dialogs, KEEP_PLANNING, type Move, PERMISSION, type Reply, squeezed } from "../dialog.ts";
import type { Ask, Question } from "../events.ts";
import { begins, decide, hasFooter, holds, type Menu, readMenu, rowsOf, stepTo, take } from "../menu.ts";

const ALLOW_ONCE = /^Yes, (proceed|just this once)( \(\w\))?$/;
const IMPLEMENT = /^Yes, implement this\b/;
const CLIPPED = /^ *\[… \d+ lines\]/;
const PAGE = /^ {2}Question (\d+)\/(\d+)/;
const NOTES_EDGE = /^ {2}─+$/;

export const dialogs: Dialogs = {
  decisions: {
    permission: PERMISSION,
    plan: [
      {
        label: "implement",
        description: "Leave Plan mode and start on it",
        grants: true,
        prompt: "Implement the plan.",
      },
      KEEP_PLANNING,
    ],
  },
  deafMs: 300,
  read(screen, ask) {
    const rows = rowsOf(screen);
    if (!hasFooter(rows)) return undefined;
    if (ask.kind === "question") return ask.isAsync ? undefined : readQuestion(rows, ask.questions ?? []);
    const menu = readMenu(rows);
    if (!menu || !(ask.kind === "plan" ? showsPlan(menu) : showsPermission(menu, ask))) return undefined;
    const yes = ask.kind === "plan" ? IMPLEMENT : ALLOW_ONCE;
    return {
      page: 0,
      state: menu.state,
      move: (answer) => ("decision" in answer ? decide(menu, answer.decision, yes) : undefined),
    };
  },
};

function showsPlan({ above }: Menu): boolean {
  return above.at(-1)?.trim() === "Implement this plan?";
}

function showsPermission({ above }: Menu, { subject }: Ask): boolean {
  const isHeading = (row: string): boolean => /^ {2}(Would you like|Do you want) to /.test(row);
  const isCommand = (row: string): boolean => row.startsWith("  $ ");
  if (!subject || !above.some(isHeading)) return false;
  if ("name" in subject) {
    const body = above.slice(above.findLastIndex(isHeading));
    return !body.some(isCommand) && squeezed(body.join("")).includes(squeezed(subject.name));
  }
  const isClipped = CLIPPED.test(above.at(-1) ?? "");
  const command = `$${squeezed(subject.command)}`;
  // A reason or a command can hold a row that looks like a command's first, so each is tried.
  return above.some((row, start) => {
    const shown = isCommand(row) && squeezed(above.slice(start, isClipped ? -1 : undefined).join(""));
    return shown && (isClipped ? command.startsWith(shown) : shown === command);
  });
}

function readQuestion(rows: readonly string[], questions: readonly Question[]): Dialog | undefined {
  const heading = rows.findLastIndex((row) => PAGE.test(row));
  const [top, bottom] = rows.flatMap((row, at) => (at > heading && NOTES_EDGE.test(row) ? at : []));
  const menu = heading < 0 ? undefined : readMenu(rows.slice(heading, top));
  const [, number, count] = PAGE.exec(rows[heading] ?? "") ?? [];
  const page = Number(number) - 1;
  const question = questions[page];
  if (!menu || !question || Number(count) !== questions.length) return undefined;
  if (squeezed(menu.above.slice(1).join("")) !== squeezed(question.question)) return undefined;
  const notes = top === undefined ? undefined : rows.slice(top + 1, bottom);
  const last = page === questions.length - 1;
  return {
    page,
    state: rows.slice(heading).join("\n"),
    move: (answer) =>
      "replies" in answer ? reply(menu, notes, question, answer.replies[page] as Reply, last) : undefined,
  };
}

/** Free text goes as a note to the item that Codex adds after the agent's own. */
function reply(
  menu: Menu,
  notes: readonly string[] | undefined,
  { options }: Question,
  { picks, text }: Reply,
  last: boolean,
): Move | undefined {
  const [pick = options.length] = picks;
  const step = stepTo(menu, pick + 1);
  const { current } = menu;
  if (step || !current) return notes === undefined ? step : undefined;
  const [label = ""] = current.label.split(/ {2,}/);
  if (!begins(options[pick]?.label ?? "None of the above", label)) return undefined;
  if (text === undefined) return notes === undefined ? take(current, last) : undefined;
  if (notes === undefined) return { press: "tab" };
  if (notes[0]?.trim() === "› Add notes") return { paste: text };
  return holds(notes, text) ? { press: "enter", last } : undefined;
}
