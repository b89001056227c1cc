import type { Status } from "../fleet/status.ts";
import type { Style } from "../term/style.ts";

/** The glyph carries the meaning, so that nothing depends on colour. In the order of the sidebar's counts. */
export const LOOKS: Record<Status, { glyph: string; word: string; style: Style }> = {
  waiting: { glyph: "?", word: "needs your answer", style: { tone: "warn", bold: true } },
  failed: { glyph: "!", word: "failed", style: { tone: "alarm", bold: true } },
  paused: { glyph: "⏸", word: "paused by a limit", style: { tone: "cool", bold: true } },
  success: { glyph: "✓", word: "done", style: { tone: "good" } },
  running: { glyph: "⢿", word: "working", style: { tone: "accent" } },
  idle: { glyph: "○", word: "idle", style: { dim: true } },
};
