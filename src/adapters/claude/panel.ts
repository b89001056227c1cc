import type { Screen } from "../../mux/multiplexer.ts";

/** Further left, an upright line is the margin of a quoted command. */
const MIN_COLUMN = 20;

/** In a wide pane Claude shows the changed files to the right of a line that starts in the top row. */
export function withoutPanel(screen: Screen): Screen {
  const rows = screen.lines.map((line) => Bun.stripANSI(line));
  const [top = ""] = rows;
  const isEdge = (row: string, column: number): boolean => Bun.sliceAnsi(row, column, column + 1) === "│";
  const column = Array.from(top.matchAll(/│/g), ({ index }) => Bun.stringWidth(top.slice(0, index))).find(
    (column) => column >= MIN_COLUMN && rows.filter((row) => isEdge(row, column)).length > rows.length / 2,
  );
  if (column === undefined) return screen;
  // Where a rule meets the line, another character joins the two.
  const isCut = (row: string): boolean => /[│├┤┼]/.test(Bun.sliceAnsi(row, column, column + 1));
  return {
    ...screen,
    lines: screen.lines.map((line, at) => (isCut(rows[at] ?? "") ? Bun.sliceAnsi(line, 0, column) : line)),
  };
}
