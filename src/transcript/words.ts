/** Scripts that are written without spaces, or whose words take their particles with them, and emoji. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{Extended_Pictographic}";
const ACCENTS = /[\u0300-\u036f\ufe00-\ufe0f]/g;
/** Letters whose plain spelling Unicode does not give. */
const SPELLINGS: Record<string, string> = {
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  æ: "ae",
  œ: "oe",
  ς: "σ",
  "’": "'",
};
const RESPELT = new RegExp(`[${Object.keys(SPELLINGS).join("")}]`, "g");
const SHORTEST_PREFIX = 3;
const EXCERPT = { before: 60, length: 220 };

function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** A text without what a search ignores: case, accents and the width of characters. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return bare.normalize("NFC").replace(RESPELT, (letter) => SPELLINGS[letter] ?? letter);
}

let runs: RegExp | undefined;

/** Words, and unspaced runs as the first group. The whole pattern takes milliseconds to compile, so ASCII does without. */
function runsOf(folded: string): Iterable<RegExpExecArray> {
  if (isAscii(folded)) return folded.matchAll(/[a-z0-9]+/g);
  runs ??= new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
  return folded.matchAll(runs);
}

function pairsOf(characters: string[]): string[] {
  return characters.slice(1).map((character, at) => `${characters[at]}${character}`);
}

/** What SQLite's `ascii` tokenizer is given for a text. An unspaced run becomes its characters and their pairs. */
export function indexedWords(text: string): string {
  if (isAscii(text)) return text;
  const words = Array.from(runsOf(fold(text)), ([word, unspaced]) =>
    unspaced ? [...unspaced, ...pairsOf([...unspaced])].join(" ") : word,
  );
  return words.join(" ");
}

/** All of these must be in an entry, as they are. */
export function termsOf(search: string): string[] {
  return [...new Set(fold(search).split(/\s+/))].filter(Boolean);
}

/** The full-text phrases that each entry with these terms matches. Only letters and digits get in, so none is syntax. */
export function phrasesOf(terms: readonly string[]): string[] {
  const phrases = [...runsOf(terms.join(" "))].flatMap(([word, unspaced]) => {
    const characters = [...word];
    if (unspaced) return (characters.length > 1 ? pairsOf(characters) : characters).map((pair) => `"${pair}"`);
    return `"${word}"${characters.length >= SHORTEST_PREFIX ? "*" : ""}`;
  });
  return [...new Set(phrases)];
}

/** The part of a passage around its first match, cut into what matches and what does not. */
export function excerptOf(passage: string, terms: readonly string[]): { text: string; matches: boolean }[] {
  const characters =
    passage
      .replace(/\s+/g, " ")
      .trim()
      .normalize("NFC")
      .match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const folded = characters.map(fold);
  const owners = folded.flatMap((part, at) => Array<number>(part.length).fill(at));
  const whole = folded.join("");
  const marked = new Set<number>();
  for (const term of terms) {
    const places = [...whole.matchAll(new RegExp(RegExp.escape(term), "g"))].map(({ index }) => index);
    const starts = places.filter((at) => !/[a-z0-9]{2}/.test(whole.slice(Math.max(0, at - 1), at + 1)));
    for (const at of starts.length > 0 ? starts : places)
      for (const owner of owners.slice(at, at + term.length)) marked.add(owner);
  }
  const start = marked.size > 0 ? Math.max(0, Math.min(...marked) - EXCERPT.before) : 0;
  const end = Math.min(characters.length, start + EXCERPT.length);
  const parts = [{ text: start > 0 ? "…" : "", matches: false }];
  for (let at = start; at < end; at++) {
    const [text = "", matches, last] = [characters[at], marked.has(at), parts.at(-1)];
    if (last?.matches === matches) last.text += text;
    else parts.push({ text, matches });
  }
  return [...parts, { text: end < characters.length ? "…" : "", matches: false }].filter(({ text }) => text);
}
