import { parseDocument } from "@decimalturn/toml-patch";
import type { CommaList } from "./comma-list.ts";
import type { Path, Range } from "./syntax.ts";

/** Where one table header, `key = value` line or inline item is written. */
export interface Place extends Range {
  path: Path;
  /** Absent for a header. */
  value?: Range;
  /** Set where the value is an inline table or array. */
  holds?: CommaList;
  /** Set for an inline item. */
  within?: { list: CommaList; index: number };
}

type Block = ReturnType<typeof parseDocument>["cst"][number];
type Pair = Extract<Block, { equals: number }>;
type Node = Pair | Pair["value"];

/** In the order of the text, each before the places inside it. */
export function placesOf(text: string): Place[] {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
  const rangeOf = ({ loc: { start, end } }: Pick<Block, "loc">): Range => ({
    start: (lineStarts[start.line - 1] ?? 0) + start.column,
    end: (lineStarts[end.line - 1] ?? 0) + end.column,
  });
  const places: Place[] = [];

  function visit(node: Node, parent: Path, within?: Place["within"]): void {
    const path = "key" in node ? [...parent, ...node.key.value] : [...parent, within?.index ?? 0];
    const value = "key" in node ? node.value : node;
    const items = "items" in value ? value.items.map(({ item }) => item as Node) : undefined;
    const holds = items && { ...rangeOf(value), items: items.map(rangeOf) };
    places.push({ ...rangeOf(node), path, value: rangeOf(value), holds, within });
    for (const [index, item] of items?.entries() ?? []) visit(item, path, holds && { list: holds, index });
  }

  const newest = new Map<string, number>();
  for (const block of parseDocument(text).cst) {
    if ("equals" in block) visit(block, []);
    if (!("items" in block)) continue;
    const path = headerPath(block.key.item.value, block.type === "TableArray", newest);
    places.push({ ...rangeOf(block.key), path });
    for (const row of block.items) if ("equals" in row) visit(row, path);
  }
  return places;
}

/** A header names the newest item of each array of tables on its way. `newest` keeps those indexes. */
function headerPath(keys: readonly string[], opensItem: boolean, newest: Map<string, number>): Path {
  const path: Path[number][] = [];
  for (const [depth, key] of keys.entries()) {
    path.push(key);
    const name = JSON.stringify(path);
    if (opensItem && depth === keys.length - 1) newest.set(name, (newest.get(name) ?? -1) + 1);
    const index = newest.get(name);
    if (index !== undefined) path.push(index);
  }
  return path;
}
