import { UserError } from "../os/errors.ts";

export interface Cell {
  word: string;
  role: string | undefined;
}

export const MAX_CELLS = 24;
const EXAMPLE = "`,` starts a column, `+` adds a row and `/` stacks, as in 'claude:planner,codex+term'";

/** Columns of rows. A stack is tiled like any other rows, since tmux has no stacks. */
export function parseLayout(spec: string): Cell[][] {
  const columns = spec.split(",").map((column) => column.split(/[+/]/).map((cell) => parseCell(cell.trim(), spec)));
  const cells = columns.flat();
  if (cells.length > MAX_CELLS) {
    throw new UserError("usage", `${cells.length} cells do not fit one tab`, {
      fix: `launch at most ${MAX_CELLS} at a time`,
    });
  }
  const roles = cells.flatMap((cell) => cell.role?.toLowerCase() ?? []);
  const repeated = roles.find((role, index) => roles.indexOf(role) !== index);
  if (repeated)
    throw new UserError("usage", `the role ${repeated} is given twice`, { fix: "give each cell a role of its own" });
  return columns;
}

function parseCell(cell: string, spec: string): Cell {
  const [, word, role] = /^([^\s:]+)(?::([^\s:]+))?$/.exec(cell) ?? [];
  if (word) return { word, role };
  const problem = cell === "" ? `the layout '${spec}' has an empty cell` : `'${cell}' is not a layout cell`;
  throw new UserError("usage", problem, {
    fix: /\s/.test(cell) ? `name the agent first: rimz agents claude "PROMPT"` : EXAMPLE,
  });
}
