import { DONE } from "../definitions/names.ts";
import { plainLine } from "../term/sanitize.ts";
import { type Stage, stageIn } from "../worktrees/board.ts";
import { sectionText } from "./board-text.ts";
import type { Cohort } from "./cohort.ts";
import { readStamp } from "./stamp.ts";

/** Where a board stands, and how it got there. */
export interface Progress {
  stage: Stage;
  /** The time of the last flip, if that led to this stage. */
  since: number | undefined;
  /** The first flip, or the last one out of `Done`. */
  startedAt: number | undefined;
  /** How long each stage of this run took, over the visits that have ended. */
  spent: Record<string, number>;
}

const FLIP = /^- (\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.Z+-]*) @[^\s:]+: (?:opened |(.{1,200}?) -> )(.{1,200}?)(?: — |$)/gm;

/** The text of a flip's line in the ledger. */
export function flipText(from: string | undefined, to: string, note: string): string {
  return `${from === undefined ? "opened" : `${from} ->`} ${to} — ${plainLine(note)}`;
}

export function progressOf(board: string, zone: string | undefined): Progress | undefined {
  const stage = stageIn(board);
  if (!stage) return undefined;
  const spent = new Map<string, number>();
  let last: { at: number; to: string } | undefined;
  let startedAt: number | undefined;
  for (const [, stamp = "", from, to = ""] of (sectionText(board, "Progress") ?? "").matchAll(FLIP)) {
    const at = readStamp(stamp, zone);
    if (Number.isNaN(at) || (last?.to === DONE && to === DONE)) continue;
    if (last && last.to !== DONE && from !== DONE) {
      spent.set(last.to, (spent.get(last.to) ?? 0) + Math.max(0, at - last.at));
    } else {
      spent.clear();
      startedAt = at;
    }
    last = { at, to };
  }
  return { stage, since: last?.to === stage.name ? last.at : undefined, startedAt, spent: Object.fromEntries(spent) };
}

/** A board's progress as far as it is this cohort's. */
export function ownProgress({ foundDone }: Cohort, progress: Progress | undefined): Progress | undefined {
  return foundDone && isDone(progress) ? undefined : progress;
}

/** Whether there is work under way: a stage, and not the last. */
export function isOpen(progress: Progress | undefined): boolean {
  return progress !== undefined && progress.stage.name !== DONE;
}

export function isDone(progress: Progress | undefined): boolean {
  return progress?.stage.name === DONE;
}

/** Enough to know a board's Result again, once later entries follow it. */
export function markResult(board: string): Cohort["earlierResult"] {
  const text = sectionText(board, "Result") ?? "";
  return { length: text.length, hash: String(Bun.hash(text)) };
}

/** A board's Result without what earlier tasks left there. One that has been rewritten since is whole. */
export function ownResult({ earlierResult: earlier }: Cohort, board: string): string | undefined {
  const text = sectionText(board, "Result") ?? "";
  const isKept = earlier && String(Bun.hash(text.slice(0, earlier.length))) === earlier.hash;
  return text.slice(isKept ? earlier.length : 0).trim() || undefined;
}
