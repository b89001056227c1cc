import { structuredPatch } from "diff";
import { tomlValue } from "../../config/values.ts";
import { type Line, span, type Tone } from "../../term/style.ts";
import type { Change, SurfaceDiff } from "../../trust/diff.ts";

const MARKS = { added: "+", removed: "-", changed: "~" } as const;
const TONES: Record<string, Tone> = { "+": "good", "-": "alarm", "~": "warn" };

/** Characters that a terminal obeys or leaves blank, though a shell or a model reads them. */
const UNSEEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Past this many edits a file is shown whole, since the search for the shortest diff takes their square. */
const MOST_EDITS = 500;

/** Nothing is cut short, and the fields come last, so that no long prompt can scroll a command out of sight. */
export function changeLines({ fields, prompts }: SurfaceDiff): Line[] {
  return [...prompts.flatMap(promptLines), ...fields.map(fieldLine)];
}

function fieldLine({ kind, path, granted, current }: Change): Line {
  const name = path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${/^[\w-]+$/.test(part) ? part : JSON.stringify(part)}`))
    .join("");
  const values = [granted, current].filter((value) => value !== undefined).map(tomlValue);
  return marked(2, MARKS[kind], `${name.slice(1)} = ${values.join(" → ")}`);
}

function promptLines({ kind, path, granted, current }: Change<string | null>): Line[] {
  const title = `prompt file ${JSON.stringify(path[0])}${current === null ? " (cannot be used)" : ""}`;
  const rows = kind === "removed" ? [] : textDiff(granted ?? "", current ?? "");
  return [
    marked(2, MARKS[kind], title),
    ...rows.map((row) => marked(6, row.charAt(0), row.slice(1).replaceAll("\t", "    "))),
  ];
}

function textDiff(before: string, after: string): string[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 1, maxEditLength: MOST_EDITS });
  if (patch) return patch.hunks.flatMap(({ lines }) => lines).filter((line) => !line.startsWith("\\"));
  const all = (mark: string, text: string): string[] => (text ? text.split("\n").map((line) => mark + line) : []);
  return [...all("-", before), ...all("+", after)];
}

/** Stripping would make the text harmless too, but the user would then grant something other than what they read. */
function marked(indent: number, mark: string, text: string): Line {
  const spelled = text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return [span(`${" ".repeat(indent)}${mark} ${spelled}`, { tone: TONES[mark] })];
}
