import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { findCheckout } from "../git/checkout.ts";
import { UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import { type Edit, entryOf, recordedSection } from "./board-text.ts";
import { formatStamp } from "./stamp.ts";

export const MAX_ENTRY_BYTES = 64 << 10;

export function tooLong(what: string): UserError {
  return new UserError("failed", `the ${what} is over ${MAX_ENTRY_BYTES >> 10} KiB`, {
    fix: "save it in a notes file, and name that file instead",
  });
}

export function checkedText(text: string, what: string): string {
  if (Buffer.byteLength(text) > MAX_ENTRY_BYTES) throw tooLong(what);
  if (text.trim() !== "") return text.trim();
  throw new UserError("failed", `the ${what} is blank`, { fix: "say in it what the team should know" });
}

export function recordEdit(entry: { section: string; text: string }, by: string, zone: string | undefined): Edit {
  const section = recordedSection(entry.section);
  return { section, entry: entryOf(formatStamp(Date.now(), zone), by, checkedText(entry.text, "entry")) };
}

/** The checkout that `RIMZ_WORKTREE_PATH` has `named`, or else the one around a directory. */
export function checkoutAt(cwd: string, named: string | undefined): string {
  const checkout = named ? ifPresent(() => realpathSync(resolve(cwd, named))) : findCheckout(cwd)?.root;
  if (checkout) return checkout;
  const problem = named ? `RIMZ_WORKTREE_PATH names ${named}, which is gone` : `${cwd} is in no Git checkout`;
  throw new UserError("failed", problem, { fix: "run it in the team's worktree, or put TEAM#LANE first" });
}
