import { UserError } from "../os/errors.ts";
import type { Stage } from "../worktrees/board.ts";

const SECTIONS = ["Goal", "Decisions", "Progress", "Result"] as const;
export type Section = (typeof SECTIONS)[number];

const TEMPLATE = `# Blackboard\n${SECTIONS.map((section) => `\n## ${section}\n`).join("")}`;
const MARK = "\uFEFF";

/** One change to a board: an entry at the end of a section, and with it maybe a new stage. */
export interface Edit {
  section: Section;
  entry: string;
  stage?: Stage | undefined;
}

/** The section that `record` means by a word. */
export function recordedSection(word: string): Section {
  if (/^(stage|progress( log)?)$/i.test(word.trim())) {
    throw new UserError("failed", `only a flip writes ${word.trim()}`, { fix: 'use `rimz teams flip STAGE "NOTE"`' });
  }
  const section = SECTIONS.find((name) => name.toLowerCase() === word.trim().toLowerCase());
  if (section) return section;
  throw new UserError("failed", `a board has no section '${word.slice(0, 40)}'`, {
    fix: "use Goal, Decisions or Result",
  });
}

/** The indent keeps a line of the text from being read as a heading, a stage or an entry. */
export function entryOf(stamp: string, by: string, text: string): string {
  const lines = text.replaceAll("\r", "").trim().toWellFormed();
  return `- ${stamp} @${by}: ${lines.replace(/\n(?!\n)/g, "\n  ")}`;
}

/** Changes only the lines that it must. New ones end as the board's first does. */
export function applyEdit(board: string, { section, entry, stage }: Edit): string {
  const mark = board.startsWith(MARK) ? MARK : "";
  const end = /\r?\n/.exec(board)?.[0] ?? "\n";
  const ended = (lines: string): string => lines.replaceAll("\n", end);
  let text = board.trim() === "" ? ended(TEMPLATE) : board.slice(mark.length);
  if (!text.endsWith("\n")) text += end;
  const insert = (at: number, lines: string): void => {
    text = text.slice(0, at) + ended(lines) + text.slice(at);
  };

  const found = findSection(text, section);
  const followers = found ? [] : SECTIONS.slice(SECTIONS.indexOf(section) + 1);
  const later = followers.flatMap((name) => findSection(text, name)?.start ?? []);
  if (found) insert(afterLastLine(text, found.end), `${entry}\n`);
  else if (later.length > 0) insert(Math.min(...later), `## ${section}\n${entry}\n\n`);
  else insert(text.length, `${/\n\r?\n$/.test(text.slice(-3)) ? "" : "\n"}## ${section}\n${entry}\n`);
  if (!stage) return mark + text;

  const line = `Stage: ${stage.name}${stage.owner === undefined ? "" : ` (@${stage.owner})`}`;
  const old = /(?<![^\n])Stage:[^\n]*?(?=\r?\n)/;
  const title = /^\s*# [^\n]*\n/.exec(text)?.[0];
  if (old.test(text)) text = text.replace(old, () => line);
  else insert(title?.length ?? 0, title === undefined ? `${line}\n\n` : `\n${line}\n`);
  return mark + text;
}

/** How often a board has this entry. Two can be alike, since their stamps count whole seconds. */
export function countEntry(board: string, entry: string): number {
  return board.replaceAll("\r\n", "\n").split(`${entry}\n`).length - 1;
}

/** What stands under a heading, with LF line ends. Undefined where nothing does. */
export function sectionText(board: string, section: Section): string | undefined {
  const found = findSection(board, section);
  return (found && board.slice(found.body, found.end).replaceAll("\r\n", "\n").trim()) || undefined;
}

/** A section runs to the next heading of its own level or above, other than one in a fenced block. */
function findSection(board: string, section: Section): { start: number; body: number; end: number } | undefined {
  const wanted = new RegExp(`^##[ \\t]+${section}${section === "Progress" ? "( log)?" : ""}\\s*$`, "i");
  const headings = headingsOf(board);
  const at = headings.findIndex(([line]) => wanted.test(line));
  const heading = headings[at];
  const end = headings[at + 1]?.index ?? board.length;
  return heading && { start: heading.index, body: heading.index + heading[0].length, end };
}

function headingsOf(board: string): RegExpExecArray[] {
  const marks = [...board.matchAll(/(?<![^\n])(?:##?[ \t]|```)[^\n]*/g)];
  // A fence that is never closed would hide every heading after it.
  const lastFence = marks.findLastIndex(([line]) => line.startsWith("`"));
  let isFenced = false;
  return marks.filter(([line], at) => {
    if (!line.startsWith("`")) return !isFenced;
    isFenced = !isFenced && at < lastFence;
    return false;
  });
}

/** The start of the line after the last one, before `end`, that is not blank. */
function afterLastLine(text: string, end: number): number {
  return text.indexOf("\n", text.slice(0, end).trimEnd().length) + 1;
}
