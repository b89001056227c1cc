const UNSAFE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Text from outside, made safe to show on one line: no escape, control or direction characters. */
export function plainLine(text: string): string {
  return Bun.stripANSI(text).toWellFormed().replace(/\s+/g, " ").replace(UNSAFE, "").trim();
}

/** The same for text that keeps its lines and indentation. */
export function plainText(text: string): string {
  return Bun.stripANSI(text)
    .toWellFormed()
    .replace(UNSAFE, (character) => (character === "\n" || character === "\t" ? character : ""));
}
