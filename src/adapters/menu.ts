import type { Screen } from "../mux/multiplexer.ts";
import { type Decision, type Move, squeezed } from "./dialog.ts";

export interface Item {
  number: number | undefined;
  /** The rest of its first row. */
  label: string;
  /** The rows beneath: more of the label, or a description. */
  more: string[];
}

/** A list with a pointer at the foot of the screen, which is how Claude and Codex draw their dialogs. */
export interface Menu {
  above: string[];
  items: Item[];
  /** Undefined while the pointer is on a button beneath the items. */
  current: Item | undefined;
  /** The rows from the first item on. */
  state: string;
}

const POINTER = /^ {0,3}[❯›] /;
/** Every dialog ends with its keys, and an input box has other words beneath it. */
const FOOTER = /esc(tocancel|tointerrupt|back|toclearnotes)/;
const FOOTER_ROWS = 3;

export function rowsOf({ lines }: Screen): string[] {
  return lines.map((line) => Bun.stripANSI(line).trimEnd()).filter((row) => row !== "");
}

export function hasFooter(rows: readonly string[]): boolean {
  return FOOTER.test(squeezed(rows.slice(-FOOTER_ROWS).join("")).toLowerCase());
}

/** Items are known by their column and their order, so a list that the agent's own text holds is not taken for one. */
export function readMenu(rows: readonly string[]): Menu | undefined {
  const at = rows.findLastIndex((row) => POINTER.test(row));
  const column = POINTER.exec(rows[at] ?? "")?.[0].length;
  if (column === undefined) return undefined;
  const bare = rows.map((row, index) => (index === at ? row.slice(column).padStart(row.length) : row));
  const indent = (index: number): number => bare[index]?.search(/\S/) ?? -1;
  const numberAt = (index: number) => Number(/^ *(\d+)\. /.exec(bare[index] ?? "")?.[1]) || undefined;
  const isNumbered = numberAt(at) !== undefined || indent(at) > column;
  const isItem = (index: number): boolean => indent(index) === column && (numberAt(index) !== undefined) === isNumbered;

  let top = at;
  for (let index = at; isItem(index) || indent(index) > column; index--) {
    if (isItem(index)) top = index;
    if (isItem(index) && numberAt(index) === 1) break;
  }
  const items: Item[] = [];
  let current: Item | undefined;
  for (let index = top; isItem(index) || indent(index) > column; index++) {
    const text = bare[index]?.trim() ?? "";
    if (isItem(index)) items.push({ number: numberAt(index), label: text.replace(/^\d+\. /, ""), more: [] });
    else items.at(-1)?.more.push(text);
    if (index === at && isItem(index)) current = items.at(-1);
  }
  return items.length > 0
    ? { above: rows.slice(0, top), items, current, state: rows.slice(top).join("\n") }
    : undefined;
}

/** One step towards the item with this number, which may have scrolled out of sight. Undefined once there. */
export function stepTo({ current }: Menu, number: number): Move | undefined {
  if (current?.number === number) return undefined;
  return { press: (current?.number ?? Infinity) < number ? "down" : "up" };
}

/** By its digit, which unlike Enter means the same even if the pointer has moved since the look. */
export function take({ number }: Item, last: boolean): Move {
  return number !== undefined && number <= 9 ? { type: String(number), last } : { press: "enter", last };
}

/** Grants by the one item that says just that. Refuses by Escape, which grants nothing in any dialog. */
export function decide({ items, current }: Menu, { grants }: Decision, yes: RegExp): Move | undefined {
  if (!grants) return { press: "escape", last: true };
  const [item, ...others] = items.filter(({ label, more }) => yes.test([label, ...more].join(" ")));
  if (!item || !current || others.length > 0) return undefined;
  if (item === current) return take(item, true);
  return { press: items.indexOf(current) < items.indexOf(item) ? "down" : "up" };
}

/** Whether a row is the start of this label. */
export function begins(label: string | undefined, row: string): boolean {
  return label !== undefined && squeezed(label).startsWith(squeezed(row.replace(/…$/, "")));
}

/** Whether this is what remains in sight of a text whose start has scrolled away. */
export function ends(shown: string, text: string): boolean {
  return squeezed(shown) !== "" && squeezed(text).endsWith(squeezed(shown));
}

/** Whether a field holds this text, and not a few letters that the user has typed. */
export function holds(rows: readonly string[], text: string): boolean {
  const shown = rows.join("");
  return squeezed(shown) === squeezed(text) || (rows.length > 2 && ends(shown, text));
}
