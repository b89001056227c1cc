import { accessSync, constants, lstatSync, mkdirSync, readdirSync, readFileSync, unlinkSync } from "node:fs";
import { errorCode, UserError } from "./errors.ts";

/** Runs a file operation, and gives undefined where the file is not there. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** A file's text without its byte-order mark, or undefined where there is no such file. */
export function readText(path: string): string | undefined {
  return ifPresent(() => new TextDecoder().decode(readFileSync(path)));
}

/** Whether something, such as a sandbox, keeps this process from writing to a path that exists. */
export function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return errorCode(error) !== "ENOENT";
  }
}

export function listDirectory(path: string): string[] {
  return ifPresent(() => readdirSync(path)) ?? [];
}

export function removeFile(path: string): void {
  ifPresent(() => unlinkSync(path));
}

export function makeDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** For directories in shared places such as `/tmp`, where another user could have put one first. */
export function makePrivateDirectory(path: string): void {
  makeDirectory(path);
  const stats = lstatSync(path);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) {
    throw new UserError("failed", `${path} is a link, someone else's, or open to other users`, {
      fix: "remove it, or set XDG_RUNTIME_DIR to a directory of your own",
    });
  }
}
