import { plainText } from "../../term/sanitize.ts";
import { type Answer, type Dialogs, KEEP_PLANNING, PERMISSION, squeezed } from "../dialog.ts";
import type { Ask } from "../events.ts";
import { rowsOf } from "../menu.ts";
import { PASTED_BREAK } from "./composer.ts";

/** What the scripted agent prints for each line that an ask reads. */
export function pagesOf({ kind, text, questions }: Ask): { text: string; hint: string }[] {
  const hint = kind === "question" ? "Your answer" : "Allow? [y/n]";
  const texts = questions?.map(({ question, options }) =>
    [question, ...options.map(({ label }, at) => `  ${at + 1}. ${label}`)].join("\n"),
  );
  return (texts ?? [text]).map((page) => ({ text: `? ${plainText(page)}`, hint }));
}

/** What a typed line means: a decision, the options that its numbers stand for, or else itself. */
export function readAnswer({ kind, questions }: Ask, page: number, line: string): string {
  if (kind !== "question") {
    const grants = /^(y|yes|1)$/i.test(line);
    return dialogs.decisions[kind].find((decision) => decision.grants === grants)?.label ?? line;
  }
  const labels = line.split(",").map((number) => questions?.[page]?.options[Number(number) - 1]?.label);
  return labels.includes(undefined) ? line : labels.join(", ");
}

export const dialogs: Dialogs = {
  decisions: {
    permission: PERMISSION,
    plan: [{ label: "approve", description: "Start on it", grants: true }, KEEP_PLANNING],
  },
  deafMs: 0,
  read(screen, ask) {
    const rows = rowsOf({ ...screen, lines: screen.lines.slice(0, screen.cursor.y + 1) });
    const at = rows.findLastIndex((row) => /^( {2}(Your answer|Allow\? \[y\/n\]):|❯)/.test(row));
    const [above, line] = [squeezed(rows.slice(0, at).join("")), rows.slice(at).join("")];
    const pages = pagesOf(ask);
    const page = pages.findIndex(
      ({ text, hint }) =>
        line.startsWith(`  ${hint}:`) &&
        above !== "" &&
        (above.endsWith(squeezed(text)) || squeezed(text).endsWith(above)),
    );
    // Just after Enter the cursor is at the start of the next row.
    if (at < 0 || page < 0 || screen.cursor.x === 0) return undefined;
    const typed = line.slice(line.indexOf(":") + 1).replaceAll(PASTED_BREAK, "");
    return {
      page,
      state: `${page} ${line}`,
      move(answer) {
        const wanted = lineFor(ask, answer, page);
        if (typed === "") return { paste: wanted };
        return squeezed(typed) === squeezed(wanted) ? { press: "enter", last: page === pages.length - 1 } : undefined;
      },
    };
  },
};

function lineFor({ questions }: Ask, answer: Answer, page: number): string {
  if ("decision" in answer) return answer.decision.grants ? "y" : "n";
  const { picks = [], text } = answer.replies[page] ?? {};
  return [...picks.map((pick) => questions?.[page]?.options[pick]?.label), ...(text ? [text] : [])].join(", ");
}
