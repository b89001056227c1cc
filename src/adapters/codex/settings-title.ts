import { expectShape } from "../settings/hook-table.ts";
import { valueAt } from "../settings/syntax.ts";
import { appendLines, dropBareHeader, toml } from "../settings/toml.ts";
import { TITLE_ITEMS } from "./reporting.ts";

const TUI = ["tui"];
const TITLE = [...TUI, "terminal_title"];
const WHOLE_TITLE = [...TITLE_ITEMS, "project-name"];

// What to take back is noted in the file itself, which may be shared between machines.
const NOTE = /^# RimZ (?:set tui\.terminal_title|added to tui\.terminal_title: (.+))(?:\r?\n|$)/m;

export function withTitleItems(text: string): string {
  const current = valueAt(expectShape(toml, text, TUI, [TITLE]), TITLE) as unknown[] | undefined;
  if (TITLE_ITEMS.every((item) => current?.includes(item))) return text;

  const base = withoutTitleItems(text);
  const theirs = titleOf(base);
  if (!theirs) return appendLines(toml.add(base, TITLE, WHOLE_TITLE), ["# RimZ set tui.terminal_title"]);
  const added = TITLE_ITEMS.filter((item) => !theirs.includes(item));
  const edited = added.reduce((result, item, index) => toml.add(result, [...TITLE, theirs.length + index], item), base);
  return appendLines(edited, [`# RimZ added to tui.terminal_title: ${added.join(", ")}`]);
}

export function withoutTitleItems(text: string): string {
  const title = titleOf(text) ?? [];
  const [note, added] = NOTE.exec(text) ?? [];
  if (!note) return text;
  const edited = text.replace(NOTE, "");
  // A title that we set and the user then changed is theirs.
  if (!added) return Bun.deepEquals(title, WHOLE_TITLE) ? dropBareHeader(toml.remove(edited, TITLE), TUI) : edited;
  const ours: unknown[] = added.trim().split(", ");
  return title.reduceRight<string>(
    (result, item, index) => (ours.includes(item) ? toml.remove(result, [...TITLE, index]) : result),
    edited,
  );
}

function titleOf(text: string): unknown[] | undefined {
  const title = valueAt(toml.read(text), TITLE);
  return Array.isArray(title) ? title : undefined;
}
