import type { Screen } from "../../mux/multiplexer.ts";
import { type Composer, type Input, solidRows } from "../composer.ts";

export const composer: Composer = {
  read,
  fold: { placeholder: /\[Pasted\s*Content\s*\d+\s*chars\](?:\s*#\d+)?/, applies: ([text = ""]) => text.length > 1000 },
  maxLength: 1 << 20,
  draft: { setAside: ["ctrl-e", "ctrl-u"], restore: ["ctrl-y"], returnsOnSubmit: false },
  compact: { command: "/compact", takesInstruction: false },
};

/** The box starts with `›` at the left edge and holds the cursor, which dialogs hide or put further in. */
function read(screen: Screen): Input | undefined {
  const { y, visible } = screen.cursor;
  const shown = screen.lines.map((line) => Bun.stripANSI(line).trimEnd());
  const top = shown.findLastIndex((row, at) => at <= y && /^\S/.test(row));
  const first = shown[top] ?? "";
  if (!visible || !/^›( |$)/.test(first)) return undefined;
  const isFramed = shown[top - 1]?.startsWith("─") === true;
  const below = shown.findIndex((row, at) => at > y && (isFramed ? /^\S/.test(row) : row === ""));
  const rows = solidRows(screen).slice(top, below < 0 ? undefined : below);
  const text = rows
    .map((row) => row.slice(2))
    .join("\n")
    .trim();
  if (!isFramed && /^\d+\. /.test(text)) return undefined;
  // The kill buffer keeps one line, and not what a placeholder in it stands for.
  return { text, clipped: / ↑$/.test(first), canSetAside: rows.length === 1 && !/\[(Pasted|Image)/.test(text) };
}
