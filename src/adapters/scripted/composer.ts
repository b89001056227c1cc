import type { Composer } from "../composer.ts";

export const PROMPT = "❯ ";
/** Stands for a pasted line break in the scripted agent's one-line input. */
export const PASTED_BREAK = "⏎";

export const composer: Composer = {
  read({ lines, cursor }) {
    const rows = lines.slice(0, cursor.y + 1).map((line) => Bun.stripANSI(line));
    // The prompt follows an empty row, and a long line wraps with none.
    const top = rows.findLastIndex((row) => row.trim() === "") + 1;
    const clipped = top === 0 && rows.length === lines.length;
    const line = rows.slice(top).join("");
    if (cursor.x === 0 && line.trim() === PROMPT.trim()) return undefined;
    if (!clipped && !line.startsWith(PROMPT.trim())) return undefined;
    const text = line.slice(clipped ? 0 : 1).replaceAll(PASTED_BREAK, "\n");
    return { text: text.trim(), clipped, canSetAside: true };
  },
  draft: { setAside: ["ctrl-e", "ctrl-u"], restore: ["ctrl-y"], returnsOnSubmit: false },
  compact: { command: "/compact", takesInstruction: false },
};
