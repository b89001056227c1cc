import type { IBufferCell, Terminal } from "@xterm/headless";

const CELL = { width: 8.4, height: 18 };
const PADDING = 12;
const [BACKGROUND, FOREGROUND] = ["#16181d", "#d5d9e0"];
const PALETTE = ["#16181d", "#f2777a", "#8fce8a", "#f0c674", "#7aa6f0", "#c9a0e8", "#6cd0d0", "#d5d9e0"];
/** Drawn as shapes, since no font's line-drawing characters meet from cell to cell. */
const SHAPES: Record<string, [x: number, y: number, width: number, height: number]> = {
  "─": [0, 8.5, CELL.width, 1],
  "━": [0, 7.5, CELL.width, 3],
  "│": [3.7, 0, 1, CELL.height],
  "▌": [0, 0, 4, CELL.height],
};
/** Symbols that many fonts lack, as strokes. */
const STROKES: Record<string, string> = {
  "⑂": "M1.5 4v5h5.5v-5M4.2 9v5",
  "⏸": "M2.5 5v9M3.5 5v9M6 5v9M7 5v9",
  "⧉": "M.5 5.5h5v5h-5zM3 8h5v5h-5z",
};

function color(index: number): string {
  if (index < 16) return PALETTE[index % 8] as string;
  if (index >= 232) return `rgb(${Array(3).fill(8 + (index - 232) * 10)})`;
  return `rgb(${[36, 6, 1].map((place) => Math.floor((index - 16) / place) % 6).map((step) => step && 55 + step * 40)})`;
}

function ink(cell: IBufferCell): string {
  const fill = cell.isFgPalette() ? color(cell.getFgColor()) : FOREGROUND;
  return `fill="${fill}"${cell.isBold() ? ' font-weight="bold"' : ""}${cell.isDim() ? ' opacity=".55"' : ""}`;
}

/** A terminal's screen as an image. Every character is placed by its cell, so any font will do. */
export function screenToSvg(terminal: Terminal): string {
  const { active } = terminal.buffer;
  const parts: string[] = [];
  const box = (paint: string, ...sizes: number[]) => {
    const [x, y, width, height] = sizes.map((size) => +size.toFixed(1));
    parts.push(`<rect x="${x}" y="${y}" width="${width}" height="${height}" ${paint}/>`);
  };
  for (let row = 0; row < terminal.rows; row++) {
    const texts = new Map<string, string>();
    const y = PADDING + row * CELL.height;
    for (let column = 0; column < terminal.cols; column++) {
      const cell = active.getLine(active.baseY + row)?.getCell(column) as IBufferCell;
      const [x, character] = [PADDING + column * CELL.width, cell.getChars().trim()];
      if (cell.isBgPalette()) box(`fill="${color(cell.getBgColor())}"`, x, y, CELL.width, CELL.height);
      const shape = SHAPES[character];
      if (shape) box(ink(cell), x + shape[0], y + shape[1], shape[2], shape[3]);
      else if (character in STROKES) {
        const paint = ink(cell).replace("fill=", 'fill="none" stroke=');
        parts.push(`<path transform="translate(${x.toFixed(1)} ${y})" d="${STROKES[character]}" ${paint}/>`);
      } else if (character)
        texts.set(
          ink(cell),
          `${texts.get(ink(cell)) ?? ""}<tspan x="${x.toFixed(1)}">${Bun.escapeHTML(character)}</tspan>`,
        );
    }
    for (const [paint, text] of texts) parts.push(`<text y="${y + 14}" ${paint}>${text}</text>`);
  }
  const size = [terminal.cols * CELL.width + 2 * PADDING, terminal.rows * CELL.height + 2 * PADDING].map(Math.round);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size.join(" ")}" width="${size[0]}" shape-rendering="crispEdges"`,
    ` font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="14">`,
    `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}" shape-rendering="auto"/>`,
    ...parts,
    "</svg>\n",
  ].join("\n");
}
