import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";

export const BOARD = "blackboard.md";
export const MAX_BOARD_BYTES = 1 << 20;

const MAX_STAGE_LENGTH = 200;

export interface Stage {
  name: string;
  owner: string | undefined;
}

/**
 * A file that a sandboxed agent may have put there, or undefined where there is none. We read with more rights than
 * it has, so no link of either kind is followed, and nothing is opened that could block. `path` has no links in it.
 */
export function readOwnFile(path: string): { bytes: Buffer; mode: number; modifiedAt: number } | undefined {
  const refusal = (problem: string, fix = "put a plain file in its place") =>
    new UserError("failed", `${path} ${problem}`, { fix });
  let file: number | undefined;
  try {
    if (realpathSync.native(dirname(path)) !== dirname(path)) throw refusal("is behind a link");
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    if (!stats.isFile()) throw refusal("is not a plain file");
    if (stats.nlink > 1) throw refusal("is a link");
    if (stats.size > MAX_BOARD_BYTES) throw refusal("is over 1 MiB", "move its long parts to another file");
    const bytes = Buffer.allocUnsafe(stats.size);
    return { bytes: bytes.subarray(0, readSync(file, bytes)), mode: stats.mode & 0o777, modifiedAt: stats.mtimeMs };
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (errorCode(error) === "ENOENT") return undefined;
    if (errorCode(error) === "ELOOP") throw refusal("is a link");
    throw refusal(`cannot be read (${errorCode(error) ?? errorMessage(error)})`, "check its permissions");
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The text of a checkout's board: empty where there is none. It throws where that cannot be read. */
export function readBoard(checkout: string): string {
  return new TextDecoder().decode(readOwnFile(join(checkout, BOARD))?.bytes);
}

/** The first `Stage:` line. Only an `(@owner)` at its very end is no part of the name. */
export function stageIn(board: string): Stage | undefined {
  const line = /(?:^\uFEFF?|\n)Stage:([^\n]*)/.exec(board)?.[1]?.trim().slice(0, MAX_STAGE_LENGTH) ?? "";
  const owner = /\(@([^()\s]+)\)$/.exec(line);
  const name = line.slice(0, owner?.index).trim();
  return name === "" ? undefined : { name, owner: owner?.[1] };
}
