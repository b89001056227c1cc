import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { errorCode, UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";

/** Far more than anyone types, and little enough for the server to parse between two frames. */
export const LARGEST_FILE_KB = 256;

/** A settings file's text with its byte-order mark, if any, or undefined where there is no such file. */
export function readSettings(path: string): string | undefined {
  try {
    return ifPresent(() => read(path));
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

function read(path: string): string {
  const stats = statSync(path);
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
