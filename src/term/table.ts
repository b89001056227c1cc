import { gap, type Line, type Span } from "./style.ts";

/** Lines up rows of cells in columns, two spaces apart. */
export function table(rows: readonly (readonly Span[])[]): Line[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.width);
  }
  return rows.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? [cell] : [cell, gap((widths[column] ?? 0) - cell.width + 2)],
    ),
  );
}
