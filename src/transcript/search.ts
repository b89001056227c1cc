import type { Log } from "./log.ts";
import type { SearchIndex } from "./search-index.ts";
import { fold, phrasesOf } from "./words.ts";

export interface Hit {
  id: number;
  /** The first piece of its text that has one of the terms. */
  passage: string;
}

const SLICE_MS = 2;
const CANDIDATES = 50;

/**
 * The newest entries before `before` that hold every term. The index knows only words, so each entry that it offers
 * is checked for the terms as they were typed, punctuation and all. Other work gets its turn in between.
 */
export async function search(
  { log, index }: { log: Log; index: SearchIndex },
  terms: readonly string[],
  { lists, before, limit }: { lists: readonly number[]; before: number; limit: number },
): Promise<Hit[]> {
  await index.catchUp();
  const phrases = phrasesOf(terms);
  const hits: Hit[] = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for (let cursor = before; ; ) {
    const ids = index.find(phrases, lists, cursor, CANDIDATES);
    for (const id of ids) {
      let missing = terms;
      let passage: string | undefined;
      for (const piece of log.piecesOf(id)) {
        if (performance.now() > sliceEnd) {
          await new Promise(setImmediate);
          sliceEnd = performance.now() + SLICE_MS;
        }
        const folded = fold(piece);
        missing = missing.filter((term) => !folded.includes(term));
        if (missing.length < terms.length) passage ??= piece;
        if (missing.length === 0) break;
      }
      if (missing.length === 0 && hits.push({ id, passage: passage ?? "" }) >= limit) return hits;
      cursor = id;
    }
    if (ids.length < CANDIDATES) return hits;
  }
}
