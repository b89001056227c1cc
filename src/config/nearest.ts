import { diffChars } from "diff/lib/diff/character.js";
import { KEY_NAMES, type KeyName } from "./keys.ts";

/** Insertions and deletions, so two swapped letters or one wrong letter count as two. */
const MOST_EDITS = 4;

/** The key that a misspelt or misplaced name most likely means. */
export function nearestKey(name: string): KeyName | undefined {
  const typed = name.replaceAll('"', "").toLowerCase();
  const lastPart = (text: string): string => text.slice(text.lastIndexOf(".") + 1);
  const closest = (distance: (key: KeyName) => number, most: number): KeyName | undefined =>
    KEY_NAMES.filter((key) => distance(key) <= most).sort((a, b) => distance(a) - distance(b))[0];
  return closest((key) => edits(typed, key), MOST_EDITS) ?? closest((key) => edits(lastPart(typed), lastPart(key)), 2);
}

function edits(from: string, to: string): number {
  if (Math.abs(from.length - to.length) > MOST_EDITS) return Infinity;
  const changes = diffChars(from, to, { maxEditLength: MOST_EDITS });
  return changes?.reduce((sum, change) => sum + (change.added || change.removed ? change.count : 0), 0) ?? Infinity;
}
