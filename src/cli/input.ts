import { fstatSync } from "node:fs";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";

/** A file's text, or with no path that of standard input. It stops reading as soon as there is too much. */
export async function readInput(path: string | undefined, maxBytes: number, tooLong: UserError): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === undefined ? Bun.stdin : Bun.file(path)).stream()) {
      size += chunk.length;
      if (size > maxBytes) throw tooLong;
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    if (error instanceof UserError) throw error;
    const source = path ?? "standard input";
    if (errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw new UserError("failed", `${source} is not UTF-8 text`, { fix: "convert it with iconv, or send its path" });
    throw new UserError("failed", `could not read ${source} (${errorMessage(error)})`, { fix: "check the path" });
  }
}

/** Piped text after a prompt is marked off from it. */
export function withPiped(text: string | undefined, piped: string): string {
  return text && piped.trim() ? `${text}\n\n<stdin>\n${piped.trim()}\n</stdin>` : text || piped.trim();
}

export function isPiped(): boolean {
  return fstatSync(0).isFIFO();
}
