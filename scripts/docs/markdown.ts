export function page(source: string, blocks: (string | undefined)[]): string {
  const notice = `<!-- Generated from ${source} by \`npm run docs\`. Edits here are overwritten. -->`;
  return `${[notice, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

/** Padded as the formatter would pad it, or undefined where there are no rows. */
export function table(head: string[], rows: string[][]): string | undefined {
  if (rows.length === 0) return undefined;
  const cells = [head, ...rows].map((row) => row.map((cell) => prose(cell).replaceAll("|", "\\|")));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => Bun.stringWidth(row[column] ?? ""))));
  const rule = widths.map((width) => "-".repeat(width));
  const pad = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return cells
    .toSpliced(1, 0, rule)
    .map((row) => `| ${row.map(pad).join(" | ")} |`)
    .join("\n");
}

export function code(text: string): string {
  return `\`${text}\``;
}

export function fenced(language: string, lines: readonly string[]): string {
  return [`\`\`\`${language}`, ...lines, "```"].join("\n");
}

/** Help text is written for a terminal, where `<name>` is not an HTML tag. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|</g, (match) => (match === "<" ? "&lt;" : match));
}
