import { shellLine } from "../../os/shell.ts";
import { formatBytes } from "../../term/format.ts";
import { plainLine } from "../../term/sanitize.ts";
import { gap, type Line, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import type { Removed, Swept } from "../../worktrees/remove.ts";

const MAX_NAMED = 8;

/** An indented line for each field that has something to say. */
export function fieldLines(fields: Record<string, string | number | null | undefined>): Line[] {
  const rows = Object.entries(fields).flatMap(([label, value]) =>
    value ? [[span(label, { dim: true }), span(String(value))]] : [],
  );
  return table(rows).map((row) => [gap(2), ...row]);
}

export function nameDirectories(names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  return `${names
    .slice(0, MAX_NAMED)
    .map((name) => `${name}/`)
    .join(", ")}${more}`;
}

export function removedLines({ tree: { mark }, entry, branchDeleted }: Removed, wayOut?: string): (Line | string)[] {
  if (!entry) return [`would remove ${mark.name}`];
  return [
    `removed ${mark.name}`,
    ...fieldLines({
      size: formatBytes(entry.bytes),
      "branch kept": branchDeleted ? undefined : mark.branch,
      "not in the trash": nameDirectories(entry.leftOut),
      undo: `${wayOut ? `${shellLine(["cd", wayOut])} && ` : ""}rimz worktree restore ${mark.name}`,
    }),
  ];
}

export function removedJson({ tree: { mark, path }, entry, branchDeleted }: Removed) {
  return {
    name: mark.name,
    branch: mark.branch,
    path,
    bytes: entry?.bytes ?? null,
    branch_deleted: branchDeleted,
    trash_id: entry?.id ?? null,
    left_out: entry?.leftOut ?? [],
  };
}

export function keptLine({ tree, reasons }: Swept["kept"][number]): string {
  return plainLine(`kept ${tree.mark.name}: ${reasons.map(({ text }) => text).join("; ")}`);
}
