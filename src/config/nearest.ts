import { diffChars } from "diff/lib/diff/character.js";
import { KEY_NAMES, type KeyName } from "./keys.ts";

/** Insertions and deletions, so one wrong letter counts as two. Two swapped letters count as one. */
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

/** The word that a name of any spelling is a slip of the finger away from. Undefined for one of the words. */
export function nearMiss(typed: string, words: readonly string[]): string | undefined {
  if (words.includes(typed)) return undefined;
  return closest(words, (word) => edits(typed.toLowerCase(), word.toLowerCase()), 2);
}

function closest<Word>(words: readonly Word[], distance: (word: Word) => number, most: number): Word | undefined {
  return words.filter((word) => distance(word) <= most).sort((a, b) => distance(a) - distance(b))[0];
}

function edits(from: string, to: string): number {
  if (Math.abs(from.length - to.length) > MOST_EDITS) return Infinity;
  const at = from.split("").findIndex((letter, index) => letter !== to[index]);
  if (at >= 0 && from.slice(0, at) + from.charAt(at + 1) + from.charAt(at) + from.slice(at + 2) === to) return 1;
  const changes = diffChars(from, to, { maxEditLength: MOST_EDITS });
  return changes?.reduce((sum, change) => sum + (change.added || change.removed ? change.count : 0), 0) ?? Infinity;
}
