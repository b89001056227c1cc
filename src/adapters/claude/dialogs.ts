import { type Dialog, type Dialogs, KEEP_PLANNING, type Move, PERMISSION, type Reply, squeezed } from "../dialog.ts";
import type { Ask, Question } from "../events.ts";
import {
  begins,
  decide,
  ends,
  hasFooter,
  holds,
  type Item,
  type Menu,
  readMenu,
  rowsOf,
  stepTo,
  take,
} from "../menu.ts";
import { withoutPanel } from "./panel.ts";

const ALLOW_ONCE = /^Yes$/;
/** The other ways to accept a plan also switch to a mode that asks less. */
const APPROVE = /^Yes, (manually approve edits$|and switch to default \(ask each time\))/;
const EMPTY_FIELD = /^Type something( else)?\.?$/;
const TICK = /^\[(.)\] ?/;

export const dialogs: Dialogs = {
  decisions: {
    permission: PERMISSION,
    plan: [{ label: "approve", description: "Start on it, and ask before edits", grants: true }, KEEP_PLANNING],
  },
  deafMs: 500,
  read(screen, ask) {
    const rows = rowsOf(withoutPanel(screen));
    const menu = hasFooter(rows) ? readMenu(rows) : undefined;
    if (!menu) return undefined;
    if (ask.kind === "question") return readQuestion(menu, ask.questions ?? []);
    if (!(ask.kind === "plan" ? showsPlan(menu) : showsPermission(menu, ask))) return undefined;
    const yes = ask.kind === "plan" ? APPROVE : ALLOW_ONCE;
    return {
      page: 0,
      state: menu.state,
      move: (answer) => ("decision" in answer ? decide(menu, answer.decision, yes) : undefined),
    };
  },
};

/** The dialog's rows above its items. Its upper edge is out of sight when it is taller than the pane. */
function bodyOf({ above }: Menu): string[] {
  return above.slice(above.findLastIndex((row) => /^[─▔]{8}/.test(row)) + 1);
}

function showsPlan(menu: Menu): boolean {
  const asksForChanges = menu.items.some(({ label }) => label.startsWith("Tell Claude what to change"));
  const proceeds = squeezed(menu.above.slice(-2).join("")).endsWith("Wouldyouliketoproceed?");
  return asksForChanges || proceeds || bodyOf(menu)[0]?.trim() === "Exit plan mode?";
}

function showsPermission(menu: Menu, { subject }: Ask): boolean {
  const body = bodyOf(menu);
  const isDashed = (row: string): boolean => row.startsWith("╌");
  const end = body.findLastIndex(isDashed);
  if (!subject || !squeezed(body.slice(end + 1).join("")).includes("Doyouwantto")) return false;
  if ("name" in subject) {
    const shown = squeezed(body.join("")).toLowerCase();
    return !shown.startsWith("bashcommand") && shown.includes(squeezed(subject.name).toLowerCase());
  }
  if (end < 0) return false;
  const start = body.slice(0, end).findLastIndex(isDashed);
  const shown = body.slice(start + 1, end).join("");
  return start < 0 ? ends(shown, subject.command) : squeezed(shown) === squeezed(subject.command);
}

function readQuestion(menu: Menu, questions: readonly Question[]): Dialog | undefined {
  const body = bodyOf(menu);
  const hasHeading = /^ {1,3}Ask\b/.test(body[0] ?? "");
  const shown = body.slice(hasHeading ? 1 : 0).join("");
  const state = `${shown}\n${menu.state}`;
  const [first] = menu.items;
  const page = questions.findIndex(({ question }) =>
    hasHeading ? squeezed(shown) === squeezed(question) : body.length === menu.above.length && ends(shown, question),
  );
  const question = questions[page];
  if (!question) {
    if (first?.label !== "Submit answers") return undefined;
    return { page: questions.length, state, move: () => stepTo(menu, 1) ?? take(first, true) };
  }
  // Several questions end with a page of review.
  const move = (reply: Reply): Move | undefined =>
    (question.multiSelect ? tickMany : pickOne)(menu, question, reply, questions.length === 1);
  return { page, state, move: (answer) => ("replies" in answer ? move(answer.replies[page] as Reply) : undefined) };
}

function pickOne(menu: Menu, { options }: Question, { picks, text }: Reply, last: boolean): Move | undefined {
  const [pick = options.length] = picks;
  const step = stepTo(menu, pick + 1);
  const { current } = menu;
  if (step || !current) return step;
  if (text === undefined) return begins(options[pick]?.label, current.label) ? take(current, last) : undefined;
  if (EMPTY_FIELD.test(current.label)) return { paste: text };
  return holds(fieldOf(current), text) ? { press: "enter", last } : undefined;
}

/** Goes down the list, sets each tick as it should be, and leaves by the button at the end. */
function tickMany(menu: Menu, { options }: Question, { picks, text }: Reply, last: boolean): Move | undefined {
  const isTicked = ({ label }: Item): boolean => (TICK.exec(label)?.[1] ?? " ") !== " ";
  const isField = ({ number }: Item): boolean => number === options.length + 1;
  const isWanted = (item: Item): boolean =>
    isField(item) ? text !== undefined : picks.includes((item.number ?? 0) - 1);
  const isRight = (item: Item): boolean =>
    isTicked(item) === isWanted(item) && (!isField(item) || text === undefined || holds(fieldOf(item), text));
  const wrong = menu.items.find((item) => !isRight(item));
  if (!wrong) return menu.current ? { press: "down" } : { press: "enter", last };
  if (wrong !== menu.current) return stepTo(menu, wrong.number ?? 0);
  const label = wrong.label.replace(TICK, "");
  if (isField(wrong)) return text !== undefined && EMPTY_FIELD.test(label) ? { paste: text } : undefined;
  return begins(options[(wrong.number ?? 0) - 1]?.label, label) ? take(wrong, false) : undefined;
}

function fieldOf({ label, more }: Item): string[] {
  const hasButton = TICK.test(label) && /^(Next|Submit)$/.test(more.at(-1) ?? "");
  return [label.replace(TICK, ""), ...(hasButton ? more.slice(0, -1) : more)];
}
