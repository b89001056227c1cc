import type { Screen } from "../../mux/multiplexer.ts";
import { type Composer, type Input, solidRows } from "../composer.ts";

/** Claude marks a longer paste as quoted material, which the model follows less readily than the user's own words. */
const SMALL_PASTE = /(?:[^\n]{0,199}\n){1,2}|[^\n]{1,399}/gu;
const MAX_SMALL_PASTES = 64;
/** In a lower pane even a paste of two lines counts as long. */
const MIN_ROWS = 12;
/** The middle of a text of about twice this length is hidden. */
const MAX_SHOWN_LENGTH = 5000;
/** A paste that holds an image's path is taken for a dropped file, and its words are moved about. */
const IMAGE_DOT = /(?<=\.)(?=(?:png|jpe?g|gif|webp)\b)/i;
const IMAGE_LINE = /^(.*\.(?:png|jpe?g|gif|webp)\b.*)$/im;
/** The list of all sessions has the same box, which starts a new one. */
const SESSION_LIST = /^❯\sdescribe a task for a new session|^ +enter to (return|open|create)\b/m;
const HINT = /^(Try "|Press up to edit)/;

export const composer: Composer = {
  read,
  pieces(text, screenRows) {
    const isShort = text.length <= MAX_SMALL_PASTES * 400 && screenRows >= MIN_ROWS;
    const small = isShort ? smallPastes(text) : undefined;
    if (small && small.length <= MAX_SMALL_PASTES) return small;
    return text.split(IMAGE_LINE).flatMap((part, index) => (index % 2 === 1 ? smallPastes(part) : part));
  },
  fold: {
    placeholder: /\[(?:\.\.\.Truncated|Pasted)\s*text\s*#[^\]]*\]/,
    applies: (pieces, screenRows) =>
      screenRows < MIN_ROWS ||
      pieces.some((piece) => piece.length > 400 || piece.split("\n", 4).length > 3) ||
      pieces.join("").length > MAX_SHOWN_LENGTH,
  },
  draft: { setAside: ["ctrl-s"], restore: ["ctrl-s"], returnsOnSubmit: true },
  compact: { command: "/compact", takesInstruction: true },
};

function smallPastes(text: string): string[] {
  return text.split(IMAGE_DOT).flatMap((part) => part.match(SMALL_PASTE) ?? []);
}

/** The box is two rules with the cursor between them. A dialog has rules too, but a heading under the first. */
function read(screen: Screen): Input | undefined {
  const { x, y } = screen.cursor;
  const shown = screen.lines.map((line) => Bun.stripANSI(line).trimEnd());
  const isRule = (row: string): boolean => row.startsWith("─") && row.endsWith("─");
  const top = shown.findLastIndex((row, at) => at < y && isRule(row));
  const bottom = shown.findIndex((row, at) => at > y && isRule(row));
  if (top < 0 || bottom < 0 || x < 2) return undefined;
  if (SESSION_LIST.test(shown.slice(top + 1).join("\n"))) return undefined;
  const clipped = /↑ \d+ more/.test(shown[top] ?? "");
  const [first = "", ...others] = shown.slice(top + 1, bottom);
  if (!(clipped || /^❯(\s|$)/.test(first)) || others.some((row) => /^\S/.test(row))) return undefined;

  const [solid = "", ...more] = solidRows(screen)
    .slice(top + 1, bottom)
    .map((row) => row.slice(2));
  // The cursor is drawn over a hint's first letter, which is then not dim.
  const isHint = x === 2 && y === top + 1 && ((solid.length <= 1 && first.length > 3) || HINT.test(solid));
  // A command is followed by a hint at its arguments, in grey.
  const typed =
    /^\/[\w:-]+ $/.test(solid.slice(0, x - 2)) && y === top + 1 ? [solid.slice(0, x - 2)] : [solid, ...more];
  const text = isHint ? "" : typed.join("\n").trim();
  const label = /─ ([^─↑]+?)…? ─$/.exec(shown[top] ?? "")?.[1] ?? "";
  // Setting a second draft aside would overwrite the first.
  return { text, clipped, label, canSetAside: !/stashed/.test(shown[top - 1] ?? "") };
}
