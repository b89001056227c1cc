export interface TypedLine {
  /** Without their quotes. The last is the one under the cursor, and may be empty. */
  words: string[];
  /** The quote that the last word leaves open. */
  quote: string | undefined;
  /** It ends in a backslash that has nothing to escape yet. */
  escaping: boolean;
}

/** Splits a line that ends at the cursor, expanding nothing. A library would refuse the open quote. */
export function splitTyped(line: string): TypedLine {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  let escaping = false;
  for (const character of line) {
    if (escaping) {
      const keepsBackslash = quote === '"' && !'"$`\\\n'.includes(character);
      if (character !== "\n") word = `${word ?? ""}${keepsBackslash ? "\\" : ""}${character}`;
      escaping = false;
    } else if (character === "\\" && quote !== "'") escaping = true;
    else if (character === quote) quote = undefined;
    else if (!quote && `'"`.includes(character)) [quote, word] = [character, word ?? ""];
    else if (!quote && " \t\n".includes(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else word = (word ?? "") + character;
  }
  return { words: [...words, word ?? ""], quote, escaping };
}

/** Text as it must be typed in bash, inside the given open quote. */
export function escapeInside(text: string, quote: string | undefined): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  // In double quotes a backslash before `!` would stay in the word.
  if (quote === '"') return text.replace(/["$`\\]/g, "\\$&").replaceAll("!", '"\\!"');
  return text.replace(/[^\w@%+=:,./\-\P{ASCII}]/gu, "\\$&");
}
