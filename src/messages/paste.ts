import type { Composer, Input } from "../adapters/composer.ts";

const EDGE = 20_000;

/** Terminals and agents disagree on emoji and on marks, so the screen is compared without them. */
function asDrawn(text: string): string {
  return text.normalize("NFKD").replace(/[^\p{L}\p{N}!-~]+/gu, "");
}

/** A text on its way into an input box, which can tell itself from all else on the screen. */
export class Paste {
  readonly pieces: string[];
  private readonly placeholder: RegExp | undefined;
  private edges: [string, string] | undefined;

  constructor(
    private readonly text: string,
    composer: Pick<Composer, "pieces" | "fold">,
    screenRows: number,
  ) {
    this.pieces = composer.pieces?.(text, screenRows) ?? [text];
    // Beside a text that is too short to be folded, a placeholder is the user's own paste.
    this.placeholder = composer.fold?.applies(this.pieces, screenRows) ? composer.fold.placeholder : undefined;
  }

  isAloneIn({ text, clipped }: Input): boolean {
    if (text === "") return false;
    const parts = (this.placeholder ? text.split(this.placeholder) : [text]).map(asDrawn);
    const [first = "", last = ""] = [parts[0], parts.at(-1)];
    if (parts.length === 1 && !clipped) return this.text.length <= 2 * EDGE && first === asDrawn(this.text);
    this.edges ??= [asDrawn(this.text.slice(0, EDGE)), asDrawn(this.text.slice(-EDGE))];
    return (clipped || this.edges[0].startsWith(first)) && this.edges[1].endsWith(last);
  }
}
