import { isUtf8 } from "node:buffer";
import { closeSync, fchmodSync, openSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";
import { removeFile } from "../os/files.ts";
import { BOARD, MAX_BOARD_BYTES, readOwnFile } from "../worktrees/board.ts";
import { applyEdit, type Edit } from "./board-text.ts";

/** Where the next text of a board is written, so that no reader sees half of it. */
export const DRAFT = `.${BOARD}.rimz`;

export function boardPath(checkout: string): string {
  return join(checkout, BOARD);
}

/** A board as it is saved, byte-order mark and all. One that would not be written back as it was is refused. */
export function openBoard(checkout: string): { text: string; mode: number | undefined } {
  const { bytes = Buffer.alloc(0), mode } = readOwnFile(boardPath(checkout)) ?? {};
  if (isUtf8(bytes)) return { text: bytes.toString(), mode };
  throw new UserError("failed", `${boardPath(checkout)} is not UTF-8 text`, { fix: "convert it with iconv" });
}

/** A rename replaces a link, and never writes through one. */
export function saveEdit(checkout: string, { text, mode }: ReturnType<typeof openBoard>, edit: Edit): void {
  const [path, draft] = [boardPath(checkout), join(checkout, DRAFT)];
  const edited = Buffer.from(applyEdit(text, edit));
  if (edited.length > MAX_BOARD_BYTES)
    throw new UserError("failed", `${path} would be over 1 MiB`, { fix: "move its long parts to another file" });
  try {
    removeFile(draft);
    const file = openSync(draft, "wx");
    try {
      if (mode !== undefined) fchmodSync(file, mode);
      writeFileSync(file, edited);
      renameSync(draft, path);
    } finally {
      closeSync(file);
      removeFile(draft);
    }
  } catch (error) {
    throw new UserError("failed", `could not write ${path} (${errorCode(error) ?? errorMessage(error)})`, {
      fix: "check that its directory is there and can be written to, and that the disk has room",
    });
  }
}
