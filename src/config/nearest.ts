import { diffChars } from "diff/lib/diff/character.js";
import { KEY_NAMES, type KeyName } from "./keys.ts";

/** Insertions and deletions, so two swapped letters or one wrong letter count as two. */
const MOST_EDITS = 4;

/** The key that a misspelt or misplaced name most likely means. */
export function nearestKey(name: string): KeyName | undefined {
  const typed = name.replaceAll('"', "").toLowerCase();
  const lastPart = (text: string): string => text.slice(text.lastIndexOf(".") + 1);
  return nearest(typed, KEY_NAMES) ?? closest(KEY_NAMES, (key) => edits(lastPart(typed), lastPart(key)), 2);
}

/** The word that a misspelt one most likely means. */
export function nearest<Word extends string>(typed: string, words: readonly Word[]): Word | undefined {
  return closest(words, (word) => edits(typed, word), MOST_EDITS);
}

function closest<Word>(words: readonly Word[], distance: (word: Word) => number, most: number): Word | undefined {
  return words.filter((word) => distance(word) <= most).sort((a, b) => distance(a) - distance(b))[0];
}

function edits(from: string, to: string): number {
  if (Math.abs(from.length - to.length) > MOST_EDITS) return Infinity;
  const changes = diffChars(from, to, { maxEditLength: MOST_EDITS });
  return changes?.reduce((sum, change) => sum + (change.added || change.removed ? change.count : 0), 0) ?? Infinity;
}
