import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { errorCode, UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import { isPresent } from "./files.ts";

/** Far more than anyone types. It is kept low because the server does nothing else while it reads one. */
export const LARGEST_FILE_KB = 64;

/** A settings file's text with its byte-order mark, if any, or undefined where there is no such file. */
export function readSettings(path: string): string | undefined {
  try {
    return read(path);
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    throw new UserError("failed", `cannot be read (${errorCode(cause)})`, {
      fix: "check the permissions of the file and its directory, and where it leads if it is a link",
      cause,
    });
  }
}

export function withoutMark(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

function read(path: string): string | undefined {
  const stats = ifPresent(() => statSync(path));
  if (!stats) {
    if (!isPresent(path)) return undefined;
    throw new UserError("failed", "a link to a file that does not exist", { fix: "mend the link, or remove it" });
  }
  // Reading a pipe or a device could wait for ever.
  if (!stats.isFile()) throw new UserError("failed", "not a regular file", { fix: "move it out of the way" });
  if (stats.size > LARGEST_FILE_KB * 1024) {
    throw new UserError("failed", `larger than the limit of ${LARGEST_FILE_KB} KB`, {
      fix: "shorten it, or move it away and run `rimz config init`",
    });
  }
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new UserError("failed", "not UTF-8 text", { fix: "save it again with the encoding UTF-8" });
  }
  return bytes.toString();
}
