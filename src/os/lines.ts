import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { ifPresent } from "./files.ts";

export const NEWLINE = 0x0a;

/** Up to `limit` bytes of a growing file from `offset` on, and the file's size. A missing file reads as empty. */
export function readFrom(path: string, offset: number, limit: number): { bytes: Buffer; size: number } {
  const fd = ifPresent(() => openSync(path, "r"));
  if (fd === undefined) return { bytes: Buffer.alloc(0), size: 0 };
  try {
    const { size } = fstatSync(fd);
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(limit, size - offset)));
    return { bytes: buffer.subarray(0, buffer.length > 0 ? readSync(fd, buffer, 0, buffer.length, offset) : 0), size };
  } finally {
    closeSync(fd);
  }
}

/** Cuts a stream into lines. `push` gives those that the chunk completes. */
export class LineSplitter {
  private readonly decoder = new TextDecoder();
  private rest = "";

  get pendingLength(): number {
    return this.rest.length;
  }

  push(chunk: Uint8Array): string[] {
    const lines = this.decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    return lines;
  }
}
