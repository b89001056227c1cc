import { PassThrough, type Readable } from "node:stream";
import { PASTED_BREAK } from "./composer.ts";

/** The terminal's keys for readline, which would submit a paste at its first line break and wait on a lone Escape. */
export function pastesAsOneLine(): Readable {
  const keys = new PassThrough();
  process.stdin.setRawMode?.(true);
  process.on("exit", () => process.stdin.setRawMode?.(false));
  process.stdin.setEncoding("utf8");
  // Enter is a carriage return, and only a paste has line feeds.
  process.stdin.on("data", (text: string) => text === "\x1b" || keys.write(text.replaceAll("\n", PASTED_BREAK)));
  process.stdin.on("end", () => keys.end());
  return keys;
}
