import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { SettingsError } from "../installer.ts";
import { appendItem, type CommaList, removeItem } from "./comma-list.ts";
import { lineAt, lineEnding, nested, type Path, type Range, type Syntax, splice } from "./syntax.ts";

/** JSON with comments. The parser's own `modify` is not used: it drops comments and reformats the lines nearby. */
export const json: Syntax = {
  read: (text) => getNodeValue(treeOf(text)),
  lineOf: (text, path) => lineAt(text, descend(text, path).node.offset),
  add(text, path, value) {
    const { node, rest } = descend(text, path);
    const [key, ...below] = rest;
    const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const write = (indent?: string): string => {
      const lines = JSON.stringify(nested(below, value), null, indent === undefined ? "" : step).split("\n");
      return (typeof key === "string" ? `${JSON.stringify(key)}: ` : "") + lines.join(lineEnding(text) + indent);
    };
    return appendItem(text, listOf(node), write, step);
  },
  replace: (text, path, value) => splice(text, rangeOf(descend(text, path).node), JSON.stringify(value)),
  remove(text, path) {
    const { node } = descend(text, path.slice(0, -1));
    return removeItem(text, listOf(node), indexOf(node, path.at(-1)));
  },
};

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const reason = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new SettingsError(`not valid JSON: ${reason}`, lineAt(text, first.offset));
  }
  if (root?.type !== "object") throw new SettingsError("not a JSON object", lineAt(text, root?.offset ?? 0));
  return root;
}

/** The deepest node on a path, and what is left of the path below it. */
function descend(text: string, path: Path): { node: Node; rest: Path } {
  let node = treeOf(text);
  for (const [depth, key] of path.entries()) {
    const item = node.children?.[indexOf(node, key)];
    const child = item?.type === "property" ? item.children?.[1] : item;
    if (!child) return { node, rest: path.slice(depth) };
    node = child;
  }
  return { node, rest: [] };
}

/** Of a key that is written twice, the last counts. */
function indexOf(parent: Node, key: Path[number] | undefined): number {
  return typeof key === "number"
    ? key
    : (parent.children ?? []).findLastIndex((item) => item.children?.[0]?.value === key);
}

function rangeOf(node: Node): Range {
  return { start: node.offset, end: node.offset + node.length };
}

function listOf(node: Node): CommaList {
  return { ...rangeOf(node), items: (node.children ?? []).map(rangeOf) };
}
