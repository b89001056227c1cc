import { existsSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import * as v from "valibot";
import { ancestors } from "../../git/checkout.ts";
import { listDirectory, makeDirectory, readText, removeFile } from "../../os/files.ts";
import { isWithin } from "../../os/paths.ts";

/** How to take one value out again. It holds none of the file's other text, which may have keys in it. */
const INVERSE = v.object({
  folder: v.string(),
  path: v.array(v.union([v.string(), v.number()])),
  value: v.union([v.string(), v.boolean()]),
  previous: v.optional(v.union([v.string(), v.boolean()])),
  /** How many of the tables on the path were there before. */
  depth: v.number(),
  /** Where taking it out gives the text with this hash, the splice that gives the original. None means no file. */
  exact: v.optional(
    v.object({
      hash: v.string(),
      splice: v.optional(v.object({ start: v.number(), end: v.number(), text: v.string() })),
    }),
  ),
});

const NOTE = v.object({
  at: v.number(),
  kind: v.string(),
  file: v.string(),
  /** The topmost directory that was made for the file. */
  made: v.optional(v.string()),
  /** Without this, the edit is our hooks. */
  trust: v.optional(INVERSE),
});

export type Inverse = v.InferOutput<typeof INVERSE>;
/** An edit of ours to an agent's settings, so that it is found again whatever the agent's variables then say. */
export type EditNote = v.InferOutput<typeof NOTE>;
type Edit = Pick<EditNote, "kind" | "file" | "trust">;

function ledgerDirectory(home: string): string {
  return join(home, "edits");
}

/** Comes before the edit, so that none is ever without its note. */
export function noteEdit(home: string, edit: Edit): void {
  const made = [...ancestors(dirname(edit.file))].findLast((directory) => !existsSync(directory));
  makeDirectory(ledgerDirectory(home));
  writeFileSync(pathOf(home, edit), JSON.stringify({ at: Date.now(), made, ...edit }), { mode: 0o600 });
}

/** Comes after the edit is undone. */
export function forgetEdit(home: string, edit: Edit): void {
  removeFile(pathOf(home, edit));
}

/** Removes the directories that were made for an edit, while they are empty. */
export function removeMade({ file, made }: EditNote): void {
  if (made === undefined) return;
  try {
    for (const directory of ancestors(dirname(file))) if (isWithin(directory, made)) rmdirSync(directory);
  } catch {
    // Something else has come to live there.
  }
}

/** Newest first, the order in which undoing them gives back each earlier text exactly. */
export function notedEdits(home: string): EditNote[] {
  return listDirectory(ledgerDirectory(home))
    .flatMap((name) => readNote(join(ledgerDirectory(home), name)) ?? [])
    .sort((a, b) => b.at - a.at);
}

function readNote(path: string): EditNote | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), NOTE), readText(path));
  return parsed.success ? parsed.output : undefined;
}

function pathOf(home: string, { file, trust }: Edit): string {
  return join(
    ledgerDirectory(home),
    `${Bun.SHA256.hash(JSON.stringify([file, trust?.path]), "hex").slice(0, 24)}.json`,
  );
}
