import type { Composer } from "../composer.ts";

export const PROMPT = "❯ ";
/** Stands for a pasted line break in the scripted agent's one-line input. */
export const PASTED_BREAK = "⏎";

export const composer: Composer = {
  read({ lines, cursor }) {
    const shown = lines.slice(0, cursor.y + 1).map((line) => Bun.stripANSI(line));
    // A line that just fills its last row leaves the cursor on an empty one, and readline draws its start twice.
    const isFull = (row = ""): boolean => row.length > PROMPT.length && shown.at(-1)?.trim() === "";
    const rows = isFull(shown.at(-2)) ? shown.slice(0, -1) : shown;
    // The prompt follows an empty row, and a long line wraps with none.
    const block = rows.findLastIndex((row) => row.trim() === "") + 1;
    const clipped = block === 0 && shown.length === lines.length;
    if (!clipped && !rows[block]?.startsWith(PROMPT.trim())) return undefined;
    const top = clipped ? 0 : rows.findLastIndex((row) => row.startsWith(PROMPT.trim()));
    const line = rows.slice(top).join("");
    if (cursor.x === 0 && line.trim() === PROMPT.trim()) return undefined;
    const text = line.slice(clipped ? 0 : 1).replaceAll(PASTED_BREAK, "\n");
    return { text: text.trim(), clipped, canSetAside: true };
  },
  draft: { setAside: ["ctrl-e", "ctrl-u"], restore: ["ctrl-y"], returnsOnSubmit: false },
  compact: { command: "/compact", takesInstruction: false },
};
