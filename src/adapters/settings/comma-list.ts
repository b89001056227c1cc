import { insert, lineEnding, type Range, splice } from "./syntax.ts";

/** Items between brackets: a JSON object or array, or TOML's inline forms. The range includes the brackets. */
export interface CommaList extends Range {
  items: readonly Range[];
}

const COMMENT = /\/\/.*|#.*|\/\*[\s\S]*?\*\//g;

/**
 * Adds an item after the last one and its comments, laid out like the list. `write` is given the indentation for an
 * item on lines of its own. With `step`, one level of indentation, an empty list is opened up to hold such an item.
 */
export function appendItem(text: string, list: CommaList, write: (indent?: string) => string, step?: string): string {
  const eol = lineEnding(text);
  const last = list.items.at(-1);
  const at = text.slice(0, list.end - 1).trimEnd().length;
  const closesOnOwnLine = text.slice(at, list.end).includes("\n");
  if (!last) {
    if (!step && !closesOnOwnLine) return insert(text, at, write());
    const outer = indentAt(text, list.start);
    const indent = outer + (step ?? "  ");
    return insert(text, at, eol + indent + write(indent) + (closesOnOwnLine ? "" : eol + outer));
  }
  const indent = indentAt(text, last.start);
  const item = closesOnOwnLine ? eol + indent + write(indent) : ` ${write()}`;
  const hasTrailingComma = commaIn(text, last.end, list.end) !== undefined;
  return hasTrailingComma ? insert(text, at, `${item},`) : insert(insert(text, at, item), last.end, ",");
}

/** The inverse of `appendItem`, for any item. Comments around the item stay. */
export function removeItem(text: string, list: CommaList, index: number): string {
  const [previous, item, next] = [index - 1, index, index + 1].map((at) => list.items[at]);
  if (!item) return text;
  const following = commaIn(text, item.end, next?.start ?? list.end);
  const preceding = following || !previous ? undefined : commaIn(text, previous.end, item.start);
  let edited = following ? splice(text, following) : text;

  const gap = edited.slice(0, item.start).trimEnd().length;
  const opensLine = edited.slice(gap, item.start).includes("\n");
  const trailing = /^[ \t]*/.exec(edited.slice(item.end))?.[0].length ?? 0;
  // What follows on the item's line must not move up, where a comment could swallow it.
  const keepsGap = opensLine ? !/[\r\n]/.test(edited.charAt(item.end + trailing)) : !previous;
  edited = splice(edited, keepsGap ? { start: item.start, end: item.end + trailing } : { start: gap, end: item.end });
  if (preceding) edited = splice(edited, preceding);

  const inside = { start: list.start + 1, end: list.end - 1 - (text.length - edited.length) };
  return edited.slice(inside.start, inside.end).trim() ? edited : splice(edited, inside);
}

function commaIn(text: string, start: number, end: number): Range | undefined {
  const between = text.slice(start, end).replace(COMMENT, (comment) => " ".repeat(comment.length));
  const at = between.indexOf(",");
  return at < 0 ? undefined : { start: start + at, end: start + at + 1 };
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}
