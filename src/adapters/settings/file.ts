import { isUtf8 } from "node:buffer";
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { writeFileSync } from "atomically";
import { UserError } from "../../os/errors.ts";
import { ifPresent, makeDirectory, removeFile } from "../../os/files.ts";
import { SettingsError } from "../installer.ts";

/** The exact text, with its byte-order mark. Bytes that a rewrite would change are refused. */
export function readSettingsFile(path: string): string | undefined {
  const bytes = ifPresent(() => readFileSync(path));
  if (!bytes || isUtf8(bytes)) return bytes?.toString();
  const lines = bytes.toString("latin1").split("\n");
  throw new SettingsError("not UTF-8 text", lines.findIndex((line) => !isUtf8(Buffer.from(line, "latin1"))) + 1);
}

/** Replaces the file behind any links, and keeps its mode. No text removes that file, and leaves the links. */
export function writeSettingsFile(path: string, text: string | undefined): void {
  const target = linkTarget(path);
  const stats = ifPresent(() => statSync(target));
  checkWritable(target);
  if (text === undefined) {
    removeFile(target);
    return;
  }
  if (target !== path && !existsSync(dirname(target))) {
    throw new UserError("failed", `${path} is a link into ${dirname(target)}, which does not exist`, {
      fix: "restore that folder or remove the link, then run this again",
    });
  }
  makeDirectory(dirname(target));
  writeFileSync(target, text, { tmpCreated: (temporary) => chmodSync(temporary, stats?.mode ?? 0o600) });
}

/** A rename would get past a file that was made read-only. */
export function checkWritable(path: string): void {
  ifPresent(() => accessSync(path, constants.W_OK));
}

/** The path as given, and with its links resolved. */
export function namesOf(path: string): string[] {
  const resolved = ifPresent(() => [join(realpathSync(dirname(path)), basename(path)), realpathSync(path)]);
  return [...new Set([path, ...(resolved ?? [])])];
}

/** Unlike `realpath`, this also follows a link to a file that is not there yet. */
function linkTarget(path: string): string {
  if (!ifPresent(() => lstatSync(path))?.isSymbolicLink()) return path;
  const target = readlinkSync(path);
  return linkTarget(isAbsolute(target) ? target : join(realpathSync(dirname(path)), target));
}
